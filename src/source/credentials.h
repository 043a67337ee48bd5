/* What a repository's Secret holds. */
#pragma once

#include "keelson/json/json.h"
#include "keelson/loop/http.h"

/* Zeroed means none. */
typedef struct {
    char *password;
    char *basic; /* "USER:PASSWORD" in base64; NULL if there is no login */
    Buffer authority;
    Buffer certificate;
    Buffer key;
} Credentials;

/* `host`, with its port, picks the entry of a Docker configuration. No message quotes a value. */
bool credentials_read(Credentials *credentials, const Json *secret, const char *host, Error *err);
void credentials_clear(Credentials *credentials);
DEFINE_SCOPED(Credentials, credentials_clear)
