/* The keys with which Keelson vouches for a Helm record outside the ChartRelease's status, so that
 * a release survives a restore without it.
 *
 * Each is a Secret of Keelson's namespace, named after a digest of its content. So a key that a
 * backup brings back stands beside one that was made meanwhile, and both are honoured. */
#pragma once

#include "keelson/base/labels.h"
#include "keelson/kube/client.h"
#include "keelson/loop/task.h"

#define LABEL_SIGNING_KEY KEELSON_PREFIX "signing-key"

typedef struct {
    unsigned char bytes[32];
    char id[sizeof "0123456789ab"];
} SigningKey;

/* Set `namespace`, which is borrowed, and zero the rest. With a NULL namespace there are none. */
typedef struct {
    const char *namespace;
    VECTOR(SigningKey) keys;
    Milliseconds fresh_until; /* set it to 0 to have them read again */
    bool loading;
    WaitQueue loaded;
} SigningKeys;

/* Reads them if need be, and makes one if there is none. Fails only for a cause that may pass; for
 * any other it logs a warning, and records stay unsigned. */
bool signing_keys_refresh(SigningKeys *keys, Kube *kube, Error *err);
/* For a command: reads them once, if it may, and makes none. Fails for a cause that may pass. */
bool signing_keys_read_existing(SigningKeys *keys, Kube *kube, Error *err);
void signing_keys_clear(SigningKeys *keys);

/* "KEY-ID:HEX" of an HMAC-SHA256; NULL if there is no key. */
char *signing_keys_sign(const SigningKeys *keys, const char *message);
/* Likewise, with the first key whose ID starts so. */
char *signing_keys_sign_with(const SigningKeys *keys, const char *id, const char *message);
/* The HEX alone, for a key that is derived from one of them. */
char *signing_hmac(const void *key, size_t length, const char *message);

typedef enum {
    SIGNATURE_INVALID, /* or absent */
    SIGNATURE_UNKNOWN_KEY,
    SIGNATURE_VALID,
} SignatureState;

SignatureState signing_keys_verify(const SigningKeys *keys, const char *message,
                                   const char *signature);
