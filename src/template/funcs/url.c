#include "url.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "functions.h"
#include "keelson/value/map.h"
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

/* A host may escape only "%" and what is not ASCII. */
static bool unescape(Buffer *out, Span text, UrlPart part)
{
    for (size_t at = 0; at < text.length;) {
        uint32_t byte = (unsigned char)text.data[at++];
        bool escaped = byte == '%';
        if (escaped && !quote_read_digits(text, &at, 2, 16, &byte))
            return false;
        if (part == URL_HOST && byte < 0x80 && (escaped ? byte != '%' : !stays((char)byte, part)))
            return false;
        buffer_append_byte(out, (char)byte);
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

static bool has_colon_in_first_segment(Span path)
{
    cut(&path, "/");
    return memchr(path.data, ':', path.length);
}

/* Appends NAME[:PASSWORD] with its escapes made regular. */
static bool normalise_user(Buffer *out, Span user)
{
    for (size_t i = 0; i < user.length; i++) {
        if (!is_among(user.data[i], UNRESERVED ":!$&'()*+,;=%@"))
            return false;
    }
    bool has_password = memchr(user.data, ':', user.length);
    Span password = cut(&user, ":");
    SCOPED(Buffer) name = {0};
    SCOPED(Buffer) secret = {0};
    if (!unescape(&name, user, URL_USER) || !unescape(&secret, password, URL_USER))
        return false;
    url_escape(out, span_of_buffer(&name), URL_USER);
    buffer_append(out, ":", has_password);
    url_escape(out, span_of_buffer(&secret), URL_USER);
    return true;
}

/* Sets the host's name, without brackets or port. */
static bool split_host(Span host, Span scheme, Span *name)
{
    *name = host;
    Span port = {0};
    if (span_starts_with(host, span_of("["))) {
        *name = span_from(host, 1);
        port = cut(name, "]");
        Span address = *name;
        cut(&address, "%");
        SCOPED(Buffer) text = {0};
        span_append(&text, address);
        if (name->length == host.length - 1 ||
            inet_pton(AF_INET6, text.data, &(struct in6_addr){0}) != 1)
            return false;
    } else {
        bool is_web = span_is(scheme, "http") || span_is(scheme, "https");
        const char *colon = (is_web ? memchr : memrchr)(host.data, ':', host.length);
        name->length = colon ? (size_t)(colon - host.data) : host.length;
        port = span_from(host, name->length);
    }
    for (size_t i = 0; i < port.length; i++) {
        if (i == 0 ? port.data[i] != ':' : !isdigit((unsigned char)port.data[i]))
            return false;
    }
    return !memchr(name->data, '[', name->length);
}

static void put_part(Call *call, const char *key, Span text)
{
    map_put(call->result.map, key, value_string(call->arena, text));
}

static bool put_unescaped(Call *call, const char *key, Span text, UrlPart part)
{
    SCOPED(Buffer) plain = {0};
    bool valid = unescape(&plain, text, part);
    put_part(call, key, span_of_buffer(&plain));
    return valid;
}

static bool read_authority(Call *call, Span authority)
{
    const char *at = memrchr(authority.data, '@', authority.length);
    size_t user_length = at ? (size_t)(at - authority.data) : 0;
    SCOPED(Buffer) user = {0};
    Span name = {0};
    if (!normalise_user(&user, span_slice(authority, 0, user_length)) ||
        !put_unescaped(call, "host", span_from(authority, user_length + (at != NULL)), URL_HOST) ||
        !split_host(map_get(call->result.map, "host").string,
                    map_get(call->result.map, "scheme").string, &name))
        return false;
    put_part(call, "hostname", name);
    put_part(call, "userinfo", span_of_buffer(&user));
    return true;
}

static bool read_scheme(Call *call, Span *rest)
{
    SCOPED(Buffer) scheme = {0};
    while (scheme.length < rest->length && isalpha((unsigned char)rest->data[0]) &&
           is_among(rest->data[scheme.length], "+-."))
        buffer_append_byte(&scheme, (char)tolower(rest->data[scheme.length]));
    bool found = scheme.length && span_starts_with(span_from(*rest, scheme.length), span_of(":"));
    put_part(call, "scheme", found ? span_of_buffer(&scheme) : span_of(""));
    *rest = span_from(*rest, found ? scheme.length + 1 : 0);
    return found;
}

static bool read_url(Call *call, Span rest)
{
    if (!put_unescaped(call, "fragment", cut(&rest, "#"), URL_FRAGMENT))
        return false;
    for (size_t i = 0; i < rest.length; i++) {
        if (iscntrl((unsigned char)rest.data[i]))
            return false;
    }
    bool has_scheme = read_scheme(call, &rest);
    put_part(call, "query", cut(&rest, "?"));
    bool is_opaque = has_scheme && !span_starts_with(rest, span_of("/"));
    put_part(call, "opaque", span_slice(rest, 0, is_opaque ? rest.length : 0));
    rest = span_from(rest, is_opaque ? rest.length : 0);
    if (has_colon_in_first_segment(rest))
        return false;
    Span authority = span_of("");
    if (span_starts_with(rest, span_of("//")) &&
        (has_scheme || !span_starts_with(rest, span_of("///")))) {
        authority = span_from(rest, 2);
        cut(&authority, "/");
        rest = span_from(rest, 2 + authority.length);
    }
    return read_authority(call, authority) && put_unescaped(call, "path", rest, URL_PATH);
}

/* The message leaves the URL out, since it may hold a password. */
static bool parse_url(Call *call)
{
    call->result = value_map(map_new(call->arena));
    return read_url(call, call->args[0].string) || error_set(call->err, "unable to parse url");
}

typedef struct {
    Span scheme, user, host, path, query, opaque, fragment;
} Url;

static bool append_hierarchy(Buffer *out, const Url *url, Error *err)
{
    if (url->host.length || url->user.length || (url->scheme.length && url->path.length))
        buffer_append_text(out, "//");
    if (!normalise_user(out, url->user))
        return error_set(err, "unable to parse userinfo in dict");
    buffer_append(out, "@", url->user.length > 0);
    url_escape(out, url->host, URL_HOST);
    if (url->host.length && url->path.length && url->path.data[0] != '/')
        buffer_append_byte(out, '/');
    if (!out->length && has_colon_in_first_segment(url->path))
        buffer_append_text(out, "./");
    if (span_is(url->path, "*"))
        span_append(out, url->path);
    else
        url_escape(out, url->path, URL_PATH);
    return true;
}

static bool join_url(Call *call)
{
    Url url;
    const struct {
        const char *key;
        Span *text;
    } parts[] = {
        {"scheme", &url.scheme},     {"userinfo", &url.user}, {"host", &url.host},
        {"path", &url.path},         {"query", &url.query},   {"opaque", &url.opaque},
        {"fragment", &url.fragment},
    };
    for (size_t i = 0; i < LENGTH(parts); i++) {
        const Value *value = map_find(call->args[0].map, span_of(parts[i].key));
        if (value && value_kind(*value) != KIND_STRING)
            return error_set(call->err, "the %s must be a string", parts[i].key);
        *parts[i].text = value ? value->string : span_of("");
    }
    SCOPED(Buffer) text = {0};
    span_append(&text, url.scheme);
    buffer_append(&text, ":", url.scheme.length > 0);
    span_append(&text, url.opaque);
    if (!url.opaque.length && !append_hierarchy(&text, &url, call->err))
        return false;
    buffer_append(&text, "?", url.query.length > 0);
    span_append(&text, url.query);
    buffer_append(&text, "#", url.fragment.length > 0);
    url_escape(&text, url.fragment, URL_FRAGMENT);
    return call_check_text(call, text.length) && call_return_buffer(call, &text);
}

const Function url_functions[] = {
    {"urlParse", "s", parse_url, 0},
    {"urlJoin", "m", join_url, 0},
    {0},
};
