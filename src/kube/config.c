/* Finds the API server and the credentials for it, in kubeconfig files or in the pod. */
#include <string.h>
#include <unistd.h>

#include "connection.h"
#include "keelson/base/base64.h"
#include "keelson/base/file.h"

#define ACCOUNT_DIRECTORY "/var/run/secrets/kubernetes.io/serviceaccount"
/* Added to each entry of a kubeconfig, since its paths are relative to its file. */
#define DIRECTORY_KEY "keelson.dev/directory"

enum {
    FILE_LIMIT = 16 << 20
};

static const char *const sections[] = {"clusters", "users", "contexts"};

void config_clear(KubeConfig *config)
{
    free(config->server);
    free(config->namespace);
    http_transport_clear(&config->transport);
    free(config->token);
    free(config->token_file);
    json_free(config->plugin);
    json_free(config->plugin_cluster);
    free(config->acts_as);
    text_list_clear(&config->acts_as_groups);
}

static char *copy_if_set(const char *text)
{
    return *text ? text_copy(text) : NULL;
}

static char *resolve(const Json *entry, const char *path)
{
    return *path == '/' ? text_copy(path)
                        : text_format("%s/%s", json_text(entry, DIRECTORY_KEY), path);
}

/* Reads KEY-data, or else the file named by KEY. */
static bool read_pem(Buffer *pem, const Json *entry, const Json *body, const char *key, Error *err)
{
    AUTO(char) data_key = text_format("%s-data", key);
    const char *data = json_text(body, data_key);
    if (*data)
        return base64_decode(pem, data, strlen(data)) ||
               error_set(err, "%s is not base64", data_key);
    if (!*json_text(body, key))
        return true;
    AUTO(char) path = resolve(entry, json_text(body, key));
    return file_read(pem, path, FILE_LIMIT, err) || error_wrap(err, "%s", key);
}

/* The URL takes the name that the certificate must have, and the real address is dialled. */
static void use_server_name(KubeConfig *config, const char *name)
{
    const char *host = config->server + strlen("https://");
    const char *path = strchrnul(host, '/');
    config->transport.connect_to = text_format("::%.*s", (int)(path - host), host);
    AUTO(char) original = config->server;
    config->server = text_format("https://%s%s", name, path);
}

static bool use_cluster(KubeConfig *config, const Json *entry, Error *err)
{
    const Json *cluster = json_at(entry, "cluster");
    const char *server = json_text(cluster, "server");
    bool secure = text_starts_with(server, "https://");
    if (!secure && !text_starts_with(server, "http://"))
        return error_set(err, "its server must be an https:// URL");
    config->server = text_format("%.*s", (int)strlen(server) - text_ends_with(server, "/"), server);
    config->transport.insecure = json_is_true(cluster, "insecure-skip-tls-verify");
    config->transport.proxy = copy_if_set(json_text(cluster, "proxy-url"));
    if (secure && *json_text(cluster, "tls-server-name"))
        use_server_name(config, json_text(cluster, "tls-server-name"));
    return read_pem(&config->transport.authority, entry, cluster, "certificate-authority", err);
}

static void use_plugin(KubeConfig *config, const Json *entry, const Json *plugin,
                       const Json *cluster)
{
    config->plugin = json_copy(plugin);
    if (strchr(json_text(plugin, "command"), '/')) {
        AUTO(char) command = resolve(entry, json_text(plugin, "command"));
        json_set_text(config->plugin, "command", command);
    }
    if (!json_is_true(plugin, "provideClusterInfo"))
        return;
    SCOPED(Buffer) authority = {0};
    base64_encode(&authority, buffer_text(&config->transport.authority),
                  config->transport.authority.length);
    const Json *extension =
        json_find(json_at(cluster, "extensions"), "name", "client.authentication.k8s.io/exec");
    config->plugin_cluster = json_build(
        "{'server': %s, 'certificate-authority-data': %s, 'config': %j}",
        json_text(cluster, "server"), buffer_text(&authority), json_at(extension, "extension"));
}

static bool use_user(KubeConfig *config, const Json *entry, const Json *cluster, Error *err)
{
    const Json *user = json_at(entry, "user");
    if (json_count(json_at(user, "auth-provider")) || *json_text(user, "username"))
        return error_set(err,
                         "auth-provider and passwords are not supported; use a token, a client "
                         "certificate or an exec plugin");
    config->token = copy_if_set(json_text(user, "token"));
    if (*json_text(user, "tokenFile"))
        config->token_file = resolve(entry, json_text(user, "tokenFile"));
    if (json_count(json_at(user, "exec")))
        use_plugin(config, entry, json_at(user, "exec"), json_at(cluster, "cluster"));
    config->acts_as = copy_if_set(json_text(user, "as"));
    JSON_EACH (group, json_at(user, "as-groups"))
        text_list_add(&config->acts_as_groups, json_as_text(group));
    return read_pem(&config->transport.certificate, entry, user, "client-certificate", err) &&
           read_pem(&config->transport.key, entry, user, "client-key", err);
}

static bool use_context(KubeConfig *config, const Json *merged, const char *name, Error *err)
{
    if (!*name)
        return error_set(err, "no current-context is set; pass --context");
    const Json *context = json_at(json_find(json_at(merged, "contexts"), "name", name), "context");
    if (!context)
        return error_set(err, "there is no context \"%s\"", name);
    const char *cluster_name = json_text(context, "cluster");
    const char *user_name = json_text(context, "user");
    const Json *cluster = json_find(json_at(merged, "clusters"), "name", cluster_name);
    const Json *user = json_find(json_at(merged, "users"), "name", user_name);
    if (!cluster)
        return error_set(err, "there is no cluster \"%s\"", cluster_name);
    if (!user && *user_name)
        return error_set(err, "there is no user \"%s\"", user_name);

    config->namespace = text_copy(json_text(context, "namespace"));
    if (!use_cluster(config, cluster, err))
        return error_wrap(err, "cluster \"%s\"", cluster_name);
    return use_user(config, user, cluster, err) || error_wrap(err, "user \"%s\"", user_name);
}

/* As for kubectl, the first file to define a name wins. */
static bool merge_file(Json *merged, const char *path, Error *err)
{
    SCOPED(Buffer) text = {0};
    if (!file_read(&text, path, FILE_LIMIT, err))
        return false;
    AUTO(Json) file = json_parse_yaml(&text, err);
    if (!file)
        return error_wrap(err, "%s", path);

    const char *slash = strrchr(path, '/');
    AUTO(char) directory = slash ? text_format("%.*s", (int)(slash - path), path) : text_copy(".");
    if (!*json_text(merged, "current-context"))
        json_set_text(merged, "current-context", json_text(file, "current-context"));
    for (size_t i = 0; i < LENGTH(sections); i++) {
        JSON_EACH (entry, json_at(file, sections[i])) {
            json_set_text(entry, DIRECTORY_KEY, directory);
            json_append(json_ensure_array(merged, sections[i]), json_copy(entry));
        }
    }
    return true;
}

static bool load_files(KubeConfig *config, const TextList *paths, const char *context, Error *err)
{
    AUTO(Json) merged = json_object();
    VECTOR_EACH (path, paths) {
        bool may_be_absent = paths->count > 1 && access(*path, F_OK) != 0;
        if (!may_be_absent && !merge_file(merged, *path, err))
            return false;
    }
    return use_context(config, merged, context ? context : json_text(merged, "current-context"),
                       err);
}

static bool load_from_pod(KubeConfig *config, const char *host, const char *port, Error *err)
{
    SCOPED(Buffer) namespace = {0};
    if (!file_read(&config->transport.authority, ACCOUNT_DIRECTORY "/ca.crt", FILE_LIMIT, err) ||
        !file_read(&namespace, ACCOUNT_DIRECTORY "/namespace", FILE_LIMIT, err))
        return error_wrap(err, "reading the pod's service account");
    buffer_truncate(&namespace, strcspn(buffer_text(&namespace), "\n"));
    config->namespace = buffer_take(&namespace);
    config->server =
        text_format(strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port);
    config->token_file = text_copy(ACCOUNT_DIRECTORY "/token");
    config->in_cluster = true;
    return true;
}

bool config_load(KubeConfig *config, const char *kubeconfig, const char *context, Error *err)
{
    SCOPED(TextList) paths = {0};
    if (kubeconfig)
        text_list_add(&paths, kubeconfig);
    else
        text_list_split(&paths, getenv("KUBECONFIG"), ':');

    const char *host = getenv("KUBERNETES_SERVICE_HOST");
    const char *port = getenv("KUBERNETES_SERVICE_PORT");
    const char *home = getenv("HOME");
    if (!paths.count && host && port)
        return load_from_pod(config, host, port, err);
    if (!paths.count)
        VECTOR_PUSH(&paths, text_format("%s/.kube/config", home ? home : ""));
    return load_files(config, &paths, context, err) || error_wrap(err, "kubeconfig");
}
