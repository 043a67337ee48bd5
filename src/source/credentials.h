/* What a repository's Secret holds. */
#pragma once

#include "keelson/json/json.h"
#include "keelson/loop/http.h"

/* Zeroed means none. */
typedef struct {
    char *password;
    char *basic;         /* "USER:PASSWORD" in base64; NULL if there is no login */
    char *refresh_token; /* a Docker configuration's identitytoken */
    Buffer authority;
    Buffer certificate;
    Buffer key;
} Credentials;

/* `place` is "HOST[:PORT]/PATH/", and picks the entry of a Docker configuration. No message quotes
 * a value. Fails with ERROR_NOT_FOUND if only that entry is lacking. */
bool credentials_read(Credentials *credentials, const Json *secret, const char *place, Error *err);
/* For a registry that an index points to: only the authority, and the host's own entry in a Docker
 * configuration, if there is one. */
void credentials_read_for_other_host(Credentials *credentials, const Json *secret,
                                     const char *place);
void credentials_clear(Credentials *credentials);
DEFINE_SCOPED(Credentials, credentials_clear)
