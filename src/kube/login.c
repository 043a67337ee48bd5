#include "keelson/kube/login.h"

#include <string.h>

#include "connection.h"
#include "keelson/loop/url.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"
#define USE_A_LOGIN "use a token or a client certificate"

static const struct {
    const char *list;
    const char *entry;
    const char *key;
    const char *advice;
} refused[] = {
    {"users", "user", "exec", USE_A_LOGIN},
    {"users", "user", "auth-provider", USE_A_LOGIN},
    {"users", "user", "username", USE_A_LOGIN},
    {"users", "user", "tokenFile", "put the file's content in token"},
    {"users", "user", "client-certificate", "put the file's content in client-certificate-data"},
    {"users", "user", "client-key", "put the file's content in client-key-data"},
    {"clusters", "cluster", "certificate-authority",
     "put the file's content in certificate-authority-data"},
    {"clusters", "cluster", "insecure-skip-tls-verify", "set certificate-authority-data"},
    {"clusters", "cluster", "proxy-url", "name the API server itself"},
};

static const char *const cluster_keys[] = {"certificate-authority-data", "tls-server-name", NULL};
static const char *const user_keys[] = {"token",           "client-certificate-data",
                                        "client-key-data", "as",
                                        "as-uid",          "as-groups",
                                        "as-user-extra",   NULL};

static bool is_set(const Json *value)
{
    return *json_as_text(value) || json_as_boolean(value) || json_first(value);
}

static bool check_entries(const Json *kubeconfig, Error *err)
{
    for (size_t i = 0; i < LENGTH(refused); i++)
        JSON_EACH (entry, json_at(kubeconfig, refused[i].list))
            if (is_set(json_at(entry, refused[i].entry, refused[i].key)))
                return error_set_kind(
                    err, ERROR_INVALID, "%s \"%s\" has %s, which is not allowed; %s",
                    refused[i].entry, json_text(entry, "name"), refused[i].key, refused[i].advice);
    return true;
}

static Json *pick(const Json *from, const char *const *keys)
{
    Json *picked = json_object();
    for (; *keys; keys++)
        if (is_set(json_at(from, *keys)))
            json_set(picked, *keys, json_copy(json_at(from, *keys)));
    return picked;
}

/* The server name becomes the host of the URL, where it could bring a port or a path along. */
static Json *read_cluster(const Json *cluster, Error *err)
{
    const char *name = json_text(cluster, "tls-server-name");
    AUTO(char) server = config_server_url(cluster);
    SCOPED(Url) url = {0};
    if (!url_parse(&url, NULL, server, err)) {
        error_wrap(err, "its server");
        return NULL;
    }
    if (strpbrk(server, "?#") || name[strspn(name, HOST_CHARACTERS)]) {
        error_set_kind(err, ERROR_INVALID, "%s",
                       strpbrk(server, "?#") ? "its server has a query or a fragment"
                                             : "its tls-server-name is no host name");
        return NULL;
    }
    Json *picked = pick(cluster, cluster_keys);
    AUTO(char) plain =
        text_format("%.*s", (int)strlen(url.shown) - text_ends_with(url.shown, "/"), url.shown);
    json_set_text(picked, "server", plain);
    return picked;
}

static const Json *find_entry(const Json *kubeconfig, const char *list, const char *entry,
                              const char *name, Error *err)
{
    const Json *found = json_find(json_at(kubeconfig, list), "name", name);
    if (!found)
        error_set_kind(err, ERROR_INVALID, "there is no %s \"%s\"", entry, name);
    return found;
}

Json *login_read(const Json *kubeconfig, Error *err)
{
    const char *current = json_text(kubeconfig, "current-context");
    if (!check_entries(kubeconfig, err))
        return NULL;
    if (!*current) {
        error_set_kind(err, ERROR_INVALID, "it has no current-context");
        return NULL;
    }
    const Json *context = find_entry(kubeconfig, "contexts", "context", current, err);
    const char *user_name = json_text(context, "context", "user");
    const Json *cluster = context ? find_entry(kubeconfig, "clusters", "cluster",
                                               json_text(context, "context", "cluster"), err)
                                  : NULL;
    const Json *user =
        cluster && *user_name ? find_entry(kubeconfig, "users", "user", user_name, err) : NULL;
    if (!cluster || (*user_name && !user))
        return NULL;
    AUTO(Json) place = read_cluster(json_at(cluster, "cluster"), err);
    AUTO(Json) credentials = pick(json_at(user, "user"), user_keys);
    return place ? json_build("{'cluster': %j, 'user': %j}", place, credentials) : NULL;
}

const char *login_server(const Json *login)
{
    return json_text(login, "cluster", "server");
}

Kube *login_open(const Kube *home, const Json *login, Error *err)
{
    AUTO(Kube) kube = kube_new();
    Connection *connection = kube->connection;
    connection->home = home->connection;
    connection->config.namespace = text_copy("");
    connection->config.transport.pool = http_pool_new();
    bool is_usable = config_use_cluster(&connection->config, login, err) &&
                     config_use_user(&connection->config, login, login, err);
    return is_usable ? TAKE(kube) : NULL;
}

void kube_cut_off(Kube *kube, const char *why)
{
    text_replace(&kube->connection->cut_off, why);
    if (why)
        http_pool_abort(kube->connection->config.transport.pool);
}

void kube_on_silence(Kube *kube, WaitQueue *listeners)
{
    kube->connection->silence_listeners = listeners;
}

bool kube_take_silence(Kube *kube)
{
    return TAKE(kube->connection->was_silent);
}

bool kube_close_idle(Kube *kube, Milliseconds since)
{
    const Throttle *throttle = &kube->connection->throttle;
    if (throttle->under_way || throttle->last_end > since)
        return false;
    http_close_idle(kube->connection->config.transport.pool);
    return true;
}
