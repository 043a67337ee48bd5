#include "keelson/source/allowed.h"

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

bool allowed_check_url(const TextList *prefixes, const Url *url, Error *err)
{
    if (!prefixes)
        return true;
    VECTOR_EACH (prefix, prefixes)
        if (covers(*prefix, url))
            return true;
    return error_set_kind(err, ERROR_FORBIDDEN,
                          "a release that acts as a service account may not fetch %s. An admin can "
                          "add a prefix of it to `keelson run --allowed-repositories`",
                          url->shown);
}
