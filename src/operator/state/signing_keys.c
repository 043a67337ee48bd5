#include "state/signing_keys.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <stdio.h>

#include "keelson/base/base64.h"
#include "keelson/base/log.h"
#include "keelson/kube/list.h"
#include "keelson/kube/write.h"

#define KEY_TYPE "keelson.dev/signing-key.v1"
#define RETRY_DELAY MINUTES(1)

static SigningKey key_of(const void *bytes)
{
    SigningKey key;
    memcpy(key.bytes, bytes, sizeof key.bytes);
    snprintf(key.id, sizeof key.id, "%.12s",
             digest_of(key.bytes, sizeof key.bytes).text + strlen("sha256:"));
    return key;
}

static bool read_all(SigningKeys *keys, Kube *kube, Error *err)
{
    AUTO(char) path = kube_path("v1", "secrets", keys->namespace, NULL);
    kube_path_add(&path, "labelSelector", LABEL_SIGNING_KEY);
    AUTO(Json) secrets = kube_list_all(kube, path, 0, err);
    if (!secrets)
        return false;
    keys->keys.count = 0;
    JSON_EACH (secret, secrets) {
        const char *encoded = json_text(secret, "data", "key");
        SCOPED(Buffer) bytes = {0};
        if (json_text_is(secret, KEY_TYPE, "type") &&
            base64_decode(&bytes, encoded, strlen(encoded)) &&
            bytes.length == sizeof keys->keys.items->bytes)
            VECTOR_PUSH(&keys->keys, key_of(bytes.data));
    }
    return true;
}

static bool create(SigningKeys *keys, Kube *kube, Error *err)
{
    AUTO(char) namespace = kube_path("v1", "namespaces", NULL, keys->namespace);
    if (!kube_succeeded(kube_get(kube, namespace, KUBE_METADATA, err)))
        return false;
    unsigned char bytes[sizeof keys->keys.items->bytes];
    if (RAND_priv_bytes(bytes, sizeof bytes) != 1)
        return error_set(err, "no random numbers are to be had");
    SigningKey key = key_of(bytes);
    SCOPED(Buffer) encoded = {0};
    base64_encode(&encoded, bytes, sizeof bytes);
    AUTO(char) name = text_format("keelson-signing-key-%s", key.id);
    AUTO(Json) secret = json_build("{'metadata': {'name': %s, 'labels': {%s: 'true'}}, 'type': %s,"
                                   " 'immutable': true, 'data': {'key': %s}}",
                                   name, LABEL_SIGNING_KEY, KEY_TYPE, encoded.data);
    AUTO(char) path = kube_path("v1", "secrets", keys->namespace, NULL);
    if (!kube_succeeded(kube_create(kube, path, secret, KUBE_METADATA, err)))
        return false;
    log_info("made a signing key; back it up with the cluster", "namespace", keys->namespace,
             "secret", name);
    VECTOR_PUSH(&keys->keys, key);
    return true;
}

/* A change that comes during the read leaves `fresh_until` at 0. */
static bool load(SigningKeys *keys, Kube *kube, Error *err)
{
    SCOPED(Error) failure = {0};
    keys->fresh_until = NEVER;
    if (read_all(keys, kube, &failure) && (keys->keys.count || create(keys, kube, &failure)))
        return true;
    if (failure.kind == ERROR_UNAVAILABLE || failure.kind == ERROR_CANCELLED) {
        keys->fresh_until = 0;
        error_move(err, &failure);
        return error_wrap(err, "reading Keelson's signing keys");
    }
    keys->fresh_until = clock_now() + RETRY_DELAY;
    log_warning("no signing key, so a release that is restored without its status is taken over",
                "namespace", keys->namespace, "error", failure.message);
    return true;
}

bool signing_keys_refresh(SigningKeys *keys, Kube *kube, Error *err)
{
    while (keys->loading)
        if (!wait_queue_wait(&keys->loaded, NEVER, err))
            return false;
    if (!keys->namespace || clock_now() < keys->fresh_until)
        return true;
    keys->loading = true;
    bool loaded = load(keys, kube, err);
    keys->loading = false;
    wait_queue_wake(&keys->loaded);
    return loaded;
}

bool signing_keys_read_existing(SigningKeys *keys, Kube *kube, Error *err)
{
    SCOPED(Error) failure = {0};
    if (keys->fresh_until != NEVER && !read_all(keys, kube, &failure) && error_may_pass(&failure))
        return error_move(err, &failure) || error_wrap(err, "reading Keelson's signing keys");
    keys->fresh_until = NEVER;
    return true;
}

void signing_keys_clear(SigningKeys *keys)
{
    free(TAKE(keys->keys).items);
}

char *signing_hmac(const void *key, size_t length, const char *message)
{
    unsigned char mac[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    if (!HMAC(EVP_sha256(), key, (int)length, (const unsigned char *)message, strlen(message), mac,
              &size))
        memory_exhausted();
    Buffer hex = {0};
    for (unsigned i = 0; i < size; i++)
        buffer_printf(&hex, "%02x", mac[i]);
    return buffer_take(&hex);
}

static char *sign(const SigningKey *key, const char *message)
{
    AUTO(char) mac = signing_hmac(key->bytes, sizeof key->bytes, message);
    return text_format("%s:%s", key->id, mac);
}

char *signing_keys_sign_with(const SigningKeys *keys, const char *id, const char *message)
{
    VECTOR_EACH (key, &keys->keys)
        if (text_starts_with(key->id, id))
            return sign(key, message);
    return NULL;
}

char *signing_keys_sign(const SigningKeys *keys, const char *message)
{
    return signing_keys_sign_with(keys, "", message);
}

SignatureState signing_keys_verify(const SigningKeys *keys, const char *message,
                                   const char *signature)
{
    if (text_is_empty(signature))
        return SIGNATURE_INVALID;
    VECTOR_EACH (key, &keys->keys) {
        if (!text_starts_with(signature, key->id))
            continue;
        AUTO(char) expected = sign(key, message);
        size_t length = strlen(expected);
        bool matches = strlen(signature) == length && !CRYPTO_memcmp(expected, signature, length);
        return matches ? SIGNATURE_VALID : SIGNATURE_INVALID;
    }
    return SIGNATURE_UNKNOWN_KEY;
}
