#include "keelson/value/url.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "keelson/value/quote.h"

#define UNRESERVED "-_.~"

static bool is_among(char byte, const char *signs)
{
    return isalnum((unsigned char)byte) || (byte && strchr(signs, byte));
}

static bool stays(char byte, UrlPart part)
{
    static const char *const signs[] = {
        [URL_USER] = UNRESERVED "$&+,;=",
        [URL_HOST] = UNRESERVED "!$&'()*+,;=:[]<>\"",
        [URL_PATH] = UNRESERVED "$&+,/:;=@",
        [URL_QUERY] = UNRESERVED,
        [URL_FRAGMENT] = UNRESERVED "$&+,/:;=?@!()*",
    };
    return is_among(byte, signs[part]);
}

void url_escape(Buffer *out, Span text, UrlPart part)
{
    for (size_t i = 0; i < text.length; i++) {
        if (stays(text.data[i], part))
            buffer_append_byte(out, text.data[i]);
        else if (text.data[i] == ' ' && part == URL_QUERY)
            buffer_append_byte(out, '+');
        else
            buffer_printf(out, "%%%02X", (unsigned char)text.data[i]);
    }
}

bool url_unescape(Buffer *out, Span text, UrlPart part)
{
    for (size_t at = 0; at < text.length;) {
        uint32_t byte = (unsigned char)text.data[at++];
        bool escaped = byte == '%';
        if (escaped && !quote_read_digits(text, &at, 2, 16, &byte))
            return false;
        if (part == URL_HOST && byte < 0x80 && (escaped ? byte != '%' : !stays((char)byte, part)))
            return false;
        buffer_append_byte(out, (char)(byte == '+' && !escaped && part == URL_QUERY ? ' ' : byte));
    }
    return true;
}

/* Shortens the text to what is before the first `mark`, and returns what is after it. */
static Span cut(Span *text, const char *mark)
{
    Span whole = *text;
    size_t at = span_find(whole, span_of(mark));
    if (at == SPAN_NOT_FOUND)
        return span_from(whole, whole.length);
    text->length = at;
    return span_from(whole, at + strlen(mark));
}

bool url_has_colon_in_first_segment(Span path)
{
    cut(&path, "/");
    return memchr(path.data, ':', path.length);
}

bool url_normalise_user(Buffer *out, Span user)
{
    for (size_t i = 0; i < user.length; i++) {
        if (!is_among(user.data[i], UNRESERVED ":!$&'()*+,;=%@"))
            return false;
    }
    bool has_password = memchr(user.data, ':', user.length);
    Span password = cut(&user, ":");
    SCOPED(Buffer) name = {0};
    SCOPED(Buffer) secret = {0};
    if (!url_unescape(&name, user, URL_USER) || !url_unescape(&secret, password, URL_USER))
        return false;
    url_escape(out, span_of_buffer(&name), URL_USER);
    buffer_append(out, ":", has_password);
    url_escape(out, span_of_buffer(&secret), URL_USER);
    return true;
}

static bool split_host(Url *url, unsigned flags)
{
    Span host = url->host;
    Span port = {0};
    url->hostname = host;
    if (span_starts_with(host, span_of("["))) {
        url->hostname = span_from(host, 1);
        port = cut(&url->hostname, "]");
        Span address = url->hostname;
        cut(&address, "%");
        SCOPED(Buffer) text = {0};
        span_append(&text, address);
        if (url->hostname.length == host.length - 1 ||
            inet_pton(AF_INET6, text.data, &(struct in6_addr){0}) != 1)
            return false;
    } else {
        bool is_web = span_is(url->scheme, "http") || span_is(url->scheme, "https");
        bool strict = is_web && flags & URL_STRICT_HOST;
        const char *colon = (strict ? memchr : memrchr)(host.data, ':', host.length);
        url->hostname.length = colon ? (size_t)(colon - host.data) : host.length;
        port = span_from(host, url->hostname.length);
    }
    for (size_t i = 0; i < port.length; i++) {
        if (i == 0 ? port.data[i] != ':' : !isdigit((unsigned char)port.data[i]))
            return false;
    }
    url->port = span_from(port, port.length > 0);
    return !memchr(url->hostname.data, '[', url->hostname.length);
}

static Span keep(Arena *arena, const Buffer *text)
{
    return (Span){arena_copy(arena, text->data, text->length), text->length};
}

static bool keep_unescaped(Arena *arena, Span *kept, Span text, UrlPart part)
{
    SCOPED(Buffer) plain = {0};
    bool valid = url_unescape(&plain, text, part);
    *kept = keep(arena, &plain);
    return valid;
}

static bool read_authority(Arena *arena, Url *url, Span authority, unsigned flags)
{
    const char *at = memrchr(authority.data, '@', authority.length);
    size_t user_length = at ? (size_t)(at - authority.data) : 0;
    SCOPED(Buffer) user = {0};
    if (!url_normalise_user(&user, span_slice(authority, 0, user_length)))
        return false;
    url->user = keep(arena, &user);
    Span host = span_from(authority, user_length + (at != NULL));
    const char *bracket = flags & URL_STRICT_HOST ? NULL : memrchr(host.data, '[', host.length);
    if (bracket)
        host = span_from(host, (size_t)(bracket - host.data));
    return keep_unescaped(arena, &url->host, host, URL_HOST) && split_host(url, flags);
}

static bool read_scheme(Arena *arena, Url *url, Span *rest)
{
    SCOPED(Buffer) scheme = {0};
    while (scheme.length < rest->length && isalpha((unsigned char)rest->data[0]) &&
           is_among(rest->data[scheme.length], "+-."))
        buffer_append_byte(&scheme, (char)tolower(rest->data[scheme.length]));
    bool found = scheme.length && span_starts_with(span_from(*rest, scheme.length), span_of(":"));
    url->scheme = found ? keep(arena, &scheme) : span_of("");
    *rest = span_from(*rest, found ? scheme.length + 1 : 0);
    return found;
}

bool url_read(Arena *arena, Span text, unsigned flags, Url *url)
{
    bool is_request = flags & URL_OF_REQUEST;
    Span rest = text;
    Span fragment = is_request ? span_of("") : cut(&rest, "#");
    if (!keep_unescaped(arena, &url->fragment, fragment, URL_FRAGMENT))
        return false;
    for (size_t i = 0; i < rest.length; i++) {
        if (iscntrl((unsigned char)rest.data[i]))
            return false;
    }
    bool has_scheme = read_scheme(arena, url, &rest);
    url->query = cut(&rest, "?");
    bool is_rooted = span_starts_with(rest, span_of("/"));
    if (is_request && !has_scheme && !is_rooted && !span_is(text, "*"))
        return false;
    url->opaque = span_slice(rest, 0, has_scheme && !is_rooted ? rest.length : 0);
    rest = span_from(rest, url->opaque.length);
    if (url_has_colon_in_first_segment(rest))
        return false;
    Span authority = span_of("");
    if (span_starts_with(rest, span_of("//")) &&
        (has_scheme || (!is_request && !span_starts_with(rest, span_of("///"))))) {
        authority = span_from(rest, 2);
        cut(&authority, "/");
        rest = span_from(rest, 2 + authority.length);
    }
    url->raw_path = rest;
    return read_authority(arena, url, authority, flags) &&
           keep_unescaped(arena, &url->path, rest, URL_PATH);
}

void url_append_path(Buffer *out, const Url *url)
{
    bool is_well_written = true;
    for (size_t i = 0; i < url->raw_path.length; i++)
        is_well_written &= is_among(url->raw_path.data[i], UNRESERVED "!$&'()*+,/:;=@[]%");
    if (is_well_written)
        span_append(out, url->raw_path);
    else
        url_escape(out, url->path, URL_PATH);
}
