#include "credentials.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "address.h"
#include "keelson/base/base64.h"
#include "keelson/source/scope.h"

#define DOCKER_CONFIG_KEY ".dockerconfigjson"

static void set_login(Credentials *credentials, const char *user, const char *password)
{
    AUTO(char) pair = text_format("%s:%s", user, password);
    Buffer encoded = {0};
    base64_encode(&encoded, pair, strlen(pair));
    credentials->basic = buffer_take(&encoded);
    credentials->password = text_copy(password);
}

static char *lowered_with_slashes(const char *host)
{
    char *copy = text_copy(host);
    for (char *at = copy; *at; at++)
        *at = (char)(*at == '.' ? '/' : tolower((unsigned char)*at));
    return copy;
}

/* A `*` stands for one label of the host, or a part of one. */
static bool names_host(const char *name, const char *host)
{
    AUTO(char) pattern = lowered_with_slashes(address_registry_host(name));
    AUTO(char) labels = lowered_with_slashes(host);
    return text_equal(pattern, labels) ||
           (strchr(pattern, '*') && fnmatch(pattern, labels, FNM_PATHNAME) == 0);
}

/* An entry's key is a host, perhaps with a scheme before it and a path after it. It fits the better
 * the more of the chart's path it names, and not at all with 0. */
static size_t measure_fit(const char *key, const char *host, const char *path)
{
    const char *start = strstr(key, "://") ? strstr(key, "://") + strlen("://") : key;
    const char *below = strchrnul(start, '/');
    AUTO(char) name = text_format("%.*s", (int)(below - start), start);
    AUTO(char) folder = text_format("%s%s", below, text_ends_with(below, "/") ? "" : "/");
    if (text_ends_with(name, ":443") && !text_ends_with(host, ":443"))
        *strrchr(name, ':') = '\0';
    if (!names_host(name, host))
        return 0;
    return 1 + !strchr(name, '*') + (text_starts_with(path, folder) ? 2 * strlen(folder) : 0);
}

static bool read_docker_entry(Credentials *credentials, const Json *entry, Error *err)
{
    const char *auth = json_text(entry, "auth");
    if (*json_text(entry, "identitytoken")) {
        credentials->refresh_token = text_copy(json_text(entry, "identitytoken"));
        return true;
    }
    if (!*auth && *json_text(entry, "username")) {
        set_login(credentials, json_text(entry, "username"), json_text(entry, "password"));
        return true;
    }
    SCOPED(Buffer) pair = {0};
    base64_decode(&pair, auth, strlen(auth));
    char *colon = strchr(buffer_text(&pair), ':');
    if (!colon)
        return error_set(err,
                         "the entry for %s in " DOCKER_CONFIG_KEY
                         " has neither a username nor an auth of USER:PASSWORD in base64",
                         json_key(entry));
    *colon = '\0';
    set_login(credentials, pair.data, colon + 1);
    return true;
}

static bool read_docker_config(Credentials *credentials, const Buffer *text, const char *place,
                               Error *err)
{
    AUTO(Json) config = json_parse_untrusted(text, &(size_t){0}, NULL);
    if (json_type(json_at(config, "auths")) != JSON_OBJECT)
        return error_set(err, DOCKER_CONFIG_KEY " is not JSON with the member \"auths\"");
    AUTO(char) host = text_format("%.*s", (int)strcspn(place, "/"), place);
    const Json *best = NULL;
    size_t best_fit = 0;
    JSON_EACH (entry, json_at(config, "auths")) {
        size_t fit = measure_fit(json_key(entry), host, strchrnul(place, '/'));
        best = fit > best_fit ? entry : best;
        best_fit = fit > best_fit ? fit : best_fit;
    }
    if (best)
        return read_docker_entry(credentials, best, err);
    return error_set_kind(err, ERROR_NOT_FOUND, DOCKER_CONFIG_KEY " has no entry for %s", host);
}

static bool read_pair(const Json *secret, const char *first_key, Buffer *first,
                      const char *second_key, Buffer *second, Error *err)
{
    bool has_first = source_read_key(secret, first_key, first);
    bool has_second = source_read_key(secret, second_key, second);
    return has_first == has_second ||
           error_set(err, "it has the key %s but not %s", has_first ? first_key : second_key,
                     has_first ? second_key : first_key);
}

/* The second name of each key is the one that Flux's Secrets may have. */
static void read_authority(Credentials *credentials, const Json *secret)
{
    if (!source_read_key(secret, "ca.crt", &credentials->authority))
        source_read_key(secret, "caFile", &credentials->authority);
}

static bool read_identity(Credentials *credentials, const Json *secret, Error *err)
{
    Buffer *certificate = &credentials->certificate, *key = &credentials->key;
    return read_pair(secret, "tls.crt", certificate, "tls.key", key, err) &&
           (certificate->length || read_pair(secret, "certFile", certificate, "keyFile", key, err));
}

bool credentials_read(Credentials *credentials, const Json *secret, const char *place, Error *err)
{
    SCOPED(Buffer) user = {0};
    SCOPED(Buffer) password = {0};
    SCOPED(Buffer) docker_config = {0};
    read_authority(credentials, secret);
    if (!read_pair(secret, "username", &user, "password", &password, err) ||
        !read_identity(credentials, secret, err))
        return false;
    if (user.length || password.length)
        set_login(credentials, buffer_text(&user), buffer_text(&password));
    else if (source_read_key(secret, DOCKER_CONFIG_KEY, &docker_config))
        return read_docker_config(credentials, &docker_config, place, err);
    return credentials->basic || credentials->authority.length || credentials->certificate.length ||
           error_set(err, "it needs username and password, " DOCKER_CONFIG_KEY
                          ", ca.crt, or tls.crt and tls.key");
}

void credentials_read_for_other_host(Credentials *credentials, const Json *secret,
                                     const char *place)
{
    SCOPED(Buffer) docker_config = {0};
    read_authority(credentials, secret);
    if (source_read_key(secret, DOCKER_CONFIG_KEY, &docker_config))
        read_docker_config(credentials, &docker_config, place, NULL);
}

void credentials_clear(Credentials *credentials)
{
    free(credentials->refresh_token);
    free(credentials->password);
    free(credentials->basic);
    buffer_clear(&credentials->authority);
    buffer_clear(&credentials->certificate);
    buffer_clear(&credentials->key);
    *credentials = (Credentials){0};
}
