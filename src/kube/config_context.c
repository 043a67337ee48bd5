/* What a kubeconfig's context, with its cluster and its user, says about the connection. */
#include <string.h>

#include "connection.h"
#include "keelson/base/base64.h"
#include "keelson/base/file.h"

static char *copy_if_set(const char *text)
{
    return *text ? text_copy(text) : NULL;
}

static char *resolve(const Json *entry, const char *path)
{
    return *path == '/' ? text_copy(path)
                        : text_format("%s/%s", json_text(entry, CONFIG_DIRECTORY_KEY), path);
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
    return file_read(pem, path, CONFIG_FILE_LIMIT, err) || error_wrap(err, "%s", key);
}

static void add_header(TextList *headers, const char *name, const Json *value)
{
    if (*json_as_text(value))
        VECTOR_PUSH(headers, text_format("Impersonate-%s: %s", name, json_as_text(value)));
}

static void read_impersonation(TextList *headers, const Json *user)
{
    add_header(headers, "User", json_at(user, "as"));
    add_header(headers, "Uid", json_at(user, "as-uid"));
    JSON_EACH (group, json_at(user, "as-groups"))
        add_header(headers, "Group", group);
    JSON_EACH (values, json_at(user, "as-user-extra")) {
        AUTO(char) key = http_escape(text_or_empty(json_key(values)));
        AUTO(char) name = text_format("Extra-%s", key);
        JSON_EACH (value, values)
            add_header(headers, name, value);
    }
}

/* The URL takes the name that the certificate must have, and the real address is dialled. */
static void use_server_name(KubeConfig *config, const char *name)
{
    const char *host = config->server + strlen("https://");
    const char *path = strchrnul(host, '/');
    config->host = text_format("%.*s", (int)(path - host), host);
    config->transport.connect_to = text_format("::%s", config->host);
    AUTO(char) original = config->server;
    config->server = text_format("https://%s%s", name, path);
}

/* For kubectl, a server without a scheme speaks TLS if the entry says how to check it. */
char *config_server_url(const Json *cluster)
{
    const char *server = json_text(cluster, "server");
    bool has_tls = *json_text(cluster, "certificate-authority") ||
                   *json_text(cluster, "certificate-authority-data") ||
                   json_is_true(cluster, "insecure-skip-tls-verify");
    const char *scheme = *server && has_tls && !strstr(server, "://") ? "https://" : "";
    return text_format("%s%.*s", scheme, (int)strlen(server) - text_ends_with(server, "/"), server);
}

bool config_use_cluster(KubeConfig *config, const Json *entry, Error *err)
{
    const Json *cluster = json_at(entry, "cluster");
    config->server = config_server_url(cluster);
    bool secure = text_starts_with(config->server, "https://");
    if (!secure && !text_starts_with(config->server, "http://"))
        return error_set(err, "its server must be an https:// URL");
    config->transport.insecure = json_is_true(cluster, "insecure-skip-tls-verify");
    config->transport.proxy = copy_if_set(json_text(cluster, "proxy-url"));
    if (secure && *json_text(cluster, "tls-server-name"))
        use_server_name(config, json_text(cluster, "tls-server-name"));
    return read_pem(&config->transport.authority, entry, cluster, "certificate-authority", err);
}

/* What a plugin with provideClusterInfo is told. */
static Json *describe_cluster(const KubeConfig *config, const Json *cluster)
{
    static const char *const passed_on[] = {"server", "tls-server-name", "insecure-skip-tls-verify",
                                            "proxy-url", "disable-compression"};
    Json *description = json_object();
    for (size_t i = 0; i < LENGTH(passed_on); i++)
        if (*json_text(cluster, passed_on[i]) || json_is_true(cluster, passed_on[i]))
            json_set(description, passed_on[i], json_copy(json_at(cluster, passed_on[i])));
    SCOPED(Buffer) authority = {0};
    base64_encode(&authority, buffer_text(&config->transport.authority),
                  config->transport.authority.length);
    if (authority.length)
        json_set_text(description, "certificate-authority-data", buffer_text(&authority));
    const Json *extension =
        json_find(json_at(cluster, "extensions"), "name", "client.authentication.k8s.io/exec");
    json_set(description, "config", json_build("%j", json_at(extension, "extension")));
    return description;
}

static void use_plugin(KubeConfig *config, const Json *entry, const Json *plugin,
                       const Json *cluster)
{
    config->plugin = json_copy(plugin);
    if (strchr(json_text(plugin, "command"), '/')) {
        AUTO(char) command = resolve(entry, json_text(plugin, "command"));
        json_set_text(config->plugin, "command", command);
    }
    if (json_is_true(plugin, "provideClusterInfo"))
        config->plugin_cluster = describe_cluster(config, cluster);
}

bool config_use_user(KubeConfig *config, const Json *entry, const Json *cluster, Error *err)
{
    const Json *user = json_at(entry, "user");
    if (json_count(json_at(user, "auth-provider")) || *json_text(user, "username"))
        return error_set(err,
                         "auth-provider and passwords are not supported; use a token, a client "
                         "certificate or an exec plugin");
    config->token = copy_if_set(json_text(user, "token"));
    if (*json_text(user, "tokenFile"))
        config->token_file = resolve(entry, json_text(user, "tokenFile"));
    read_impersonation(&config->acts_as, user);
    if (!read_pem(&config->transport.certificate, entry, user, "client-certificate", err) ||
        !read_pem(&config->transport.key, entry, user, "client-key", err))
        return false;

    /* A plugin may open a browser, so like kubectl this runs none whose answer it would not use. */
    bool has_login = config->token || config->token_file || config->transport.certificate.length;
    bool sends_login = text_starts_with(config->server, "https://");
    if (json_count(json_at(user, "exec")) && sends_login && !has_login)
        use_plugin(config, entry, json_at(user, "exec"), json_at(cluster, "cluster"));
    return true;
}

bool config_use_context(KubeConfig *config, const Json *merged, const char *name, Error *err)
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
    if (!config_use_cluster(config, cluster, err))
        return error_wrap(err, "cluster \"%s\"", cluster_name);
    return config_use_user(config, user, cluster, err) || error_wrap(err, "user \"%s\"", user_name);
}
