#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

#include "keelson/loop/url.h"

enum {
    URL_LIMIT = 16 << 10,
    ESCAPE_DEPTH_LIMIT = 4,
};

DEFINE_AUTO(CURLU, curl_url_cleanup)

static char *part_of(CURLU *handle, CURLUPart part)
{
    char *text = NULL;
    curl_url_get(handle, part, &text, CURLU_NO_DEFAULT_PORT);
    return text;
}

static bool take_apart(Url *url, CURLU *handle, Error *err)
{
    AUTO(char) scheme = part_of(handle, CURLUPART_SCHEME);
    AUTO(char) user = part_of(handle, CURLUPART_USER);
    AUTO(char) password = part_of(handle, CURLUPART_PASSWORD);
    if (!text_equal(scheme, "http") && !text_equal(scheme, "https"))
        return error_set_kind(err, ERROR_INVALID, "it is neither an http nor an https URL");
    if (user || password)
        return error_set_kind(err, ERROR_INVALID, "it holds a user name or a password");

    AUTO(char) port = part_of(handle, CURLUPART_PORT);
    AUTO(char) query = part_of(handle, CURLUPART_QUERY);
    url_clear(url);
    url->host = part_of(handle, CURLUPART_HOST);
    url->path = part_of(handle, CURLUPART_PATH);
    if (!url->host || !url->path)
        memory_exhausted();
    for (char *at = url->host; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    url->origin = text_format("%s://%s%s%s", scheme, url->host, port ? ":" : "", port ? port : "");
    url->shown = text_format("%s%s", url->origin, url->path);
    url->text = text_format("%s%s%s", url->shown, query ? "?" : "", query ? query : "");
    return true;
}

bool url_parse(Url *url, const Url *base, const char *reference, Error *err)
{
    if (!*reference || strlen(reference) > URL_LIMIT)
        return error_set_kind(err, ERROR_INVALID, "it is empty, or longer than %d bytes",
                              URL_LIMIT);
    AUTO(CURLU) handle = curl_url();
    if (!handle)
        memory_exhausted();
    CURLUcode code = base ? curl_url_set(handle, CURLUPART_URL, base->text, 0) : CURLUE_OK;
    if (code == CURLUE_OK)
        code = curl_url_set(handle, CURLUPART_URL, reference, CURLU_NON_SUPPORT_SCHEME);
    if (code != CURLUE_OK)
        return error_set_kind(err, ERROR_INVALID, "it is not a URL (%s)", curl_url_strerror(code));
    return take_apart(url, handle, err);
}

void url_clear(Url *url)
{
    free(url->host);
    free(url->origin);
    free(url->path);
    free(url->shown);
    free(url->text);
    *url = (Url){0};
}

bool url_is_secure(const Url *url)
{
    return text_starts_with(url->origin, "https:");
}

bool url_is_loopback(const Url *url)
{
    struct in_addr address;
    if (inet_pton(AF_INET, url->host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return text_equal(url->host, "localhost") || text_equal(url->host, "[::1]");
}

/* Each proxy on the way may undo one layer of escapes, and some servers take "\" for "/". */
static bool may_climb(const char *path)
{
    AUTO(char) text = text_copy(path);
    for (int depth = 0; depth < ESCAPE_DEPTH_LIMIT; depth++) {
        if (strstr(text, "/..") || strstr(text, "\\.."))
            return true;
        int length = 0;
        AUTO(char) plainer = curl_easy_unescape(NULL, text, 0, &length);
        if (!plainer || strlen(plainer) != (size_t)length)
            return true;
        if (text_equal(plainer, text))
            return false;
        text_replace(&text, plainer);
    }
    return true;
}

bool url_is_within(const Url *url, const Url *prefix)
{
    size_t length = strlen(prefix->path) - text_ends_with(prefix->path, "/");
    if (!text_equal(url->origin, prefix->origin) || strncmp(url->path, prefix->path, length) != 0)
        return false;
    const char *rest = url->path + length;
    return (!*rest || *rest == '/') && !may_climb(rest);
}
