/* HTTP and HTTPS addresses, taken apart by the parser that libcurl itself uses, so that what is
 * checked is what is fetched. */
#pragma once

#include "keelson/base/error.h"
#include "keelson/base/text.h"

/* Zeroed means none. */
typedef struct {
    char *host;   /* in lower case */
    char *origin; /* "SCHEME://HOST[:PORT]", without the scheme's usual port */
    char *path;   /* starts with "/"; its dot segments are resolved and its escapes are kept */
    char *shown;  /* origin and path. For messages, since a query may hold a signature */
    char *text;   /* origin, path and query */
} Url;

/* `base` is NULL unless `reference` may be relative. Fails with ERROR_INVALID, quoting nothing, on
 * another scheme and on a user name or password. */
bool url_parse(Url *url, const Url *base, const char *reference, Error *err);
void url_clear(Url *url);
DEFINE_SCOPED(Url, url_clear)

bool url_is_secure(const Url *url);
bool url_is_loopback(const Url *url);
/* Whether `url` is `prefix` or lies below it, by whole path segments. It does not if the rest of
 * its path holds a ".." in any spelling that a server might resolve. */
bool url_is_within(const Url *url, const Url *prefix);
