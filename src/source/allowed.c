#include "keelson/source/allowed.h"

#include <string.h>

#include "address.h"

#define EVERYTHING "*"

bool allowed_check_prefix(const char *prefix, Error *err)
{
    SCOPED(Url) url = {0};
    return text_equal(prefix, EVERYTHING) || address_parse(&url, prefix, true, err);
}

static bool covers(const char *prefix, const Url *url)
{
    SCOPED(Url) parsed = {0};
    return text_equal(prefix, EVERYTHING) ||
           (address_parse(&parsed, prefix, url_is_secure(url), NULL) &&
            url_is_within(url, &parsed));
}

/* Flux ends its host with a dot, which only rules out the resolver's search domains. */
static bool covers_without_dot(const char *prefix, const Url *url)
{
    if (!text_ends_with(url->host, "."))
        return false;
    const char *dot = strstr(url->text, "://") + strlen("://") + strlen(url->host) - 1;
    AUTO(char) text = text_format("%.*s%s", (int)(dot - url->text), url->text, dot + 1);
    SCOPED(Url) plain = {0};
    return url_parse(&plain, NULL, text, NULL) && covers(prefix, &plain);
}

bool allowed_check_url(const TextList *prefixes, const Url *url, Error *err)
{
    if (!prefixes)
        return true;
    VECTOR_EACH (prefix, prefixes)
        if (covers(*prefix, url) || covers_without_dot(*prefix, url))
            return true;
    return error_set_kind(err, ERROR_FORBIDDEN,
                          "a release that acts as a service account may not fetch %s. An admin can "
                          "add a prefix of it to `keelson run --allowed-repositories`",
                          url->shown);
}

bool allowed_has_server(const TextList *prefixes, const char *server)
{
    SCOPED(Url) url = {0};
    if (!address_parse(&url, server, true, NULL))
        return false;
    VECTOR_EACH (prefix, prefixes)
        if (covers(*prefix, &url))
            return true;
    return false;
}
