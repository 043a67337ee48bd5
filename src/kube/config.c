/* Finds the API server and the credentials for it, in kubeconfig files or in the pod. */
#include <string.h>
#include <unistd.h>

#include "connection.h"
#include "keelson/base/file.h"

#define ACCOUNT_DIRECTORY "/var/run/secrets/kubernetes.io/serviceaccount"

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
    text_list_clear(&config->acts_as);
    free(config->host);
}

/* As for kubectl, the first file to define a name wins. */
static bool merge_file(Json *merged, const char *path, Error *err)
{
    SCOPED(Buffer) text = {0};
    if (!file_read(&text, path, CONFIG_FILE_LIMIT, err))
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
            json_set_text(entry, CONFIG_DIRECTORY_KEY, directory);
            json_append(json_ensure_array(merged, sections[i]), json_copy(entry));
        }
    }
    return true;
}

/* Files that nobody named with a flag may be absent. */
static Json *merge_files(const TextList *paths, bool may_be_absent, Error *err)
{
    AUTO(Json) merged = json_object();
    VECTOR_EACH (path, paths) {
        bool is_absent = may_be_absent && access(*path, F_OK) != 0;
        if (!is_absent && !merge_file(merged, *path, err))
            return NULL;
    }
    return TAKE(merged);
}

static bool is_in_pod(void)
{
    return !text_is_empty(getenv("KUBERNETES_SERVICE_HOST")) &&
           !text_is_empty(getenv("KUBERNETES_SERVICE_PORT"));
}

static bool use_pod_namespace(KubeConfig *config, Error *err)
{
    SCOPED(Buffer) namespace = {0};
    if (!file_read(&namespace, ACCOUNT_DIRECTORY "/namespace", CONFIG_FILE_LIMIT, err))
        return false;
    buffer_truncate(&namespace, strcspn(buffer_text(&namespace), "\n"));
    text_replace(&config->namespace, buffer_text(&namespace));
    return true;
}

static bool use_pod(KubeConfig *config, Error *err)
{
    if (!file_read(&config->transport.authority, ACCOUNT_DIRECTORY "/ca.crt", CONFIG_FILE_LIMIT,
                   err) ||
        !use_pod_namespace(config, err))
        return error_wrap(err, "reading the pod's service account");
    const char *host = getenv("KUBERNETES_SERVICE_HOST");
    config->server = text_format(host && strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s",
                                 host, getenv("KUBERNETES_SERVICE_PORT"));
    config->token_file = text_copy(ACCOUNT_DIRECTORY "/token");
    config->in_cluster = true;
    return true;
}

static void list_files(TextList *paths, const char *kubeconfig)
{
    const char *home = getenv("HOME");
    if (kubeconfig)
        text_list_add(paths, kubeconfig);
    else
        text_list_split(paths, getenv("KUBECONFIG"), ':');
    if (!paths->count)
        VECTOR_PUSH(paths, text_format("%s/.kube/config", home ? home : ""));
}

/* As for kubectl, the pod's account is the last resort, and never stands in for a context. */
bool config_load(KubeConfig *config, const char *kubeconfig, const char *context, Error *err)
{
    SCOPED(TextList) paths = {0};
    list_files(&paths, kubeconfig);
    bool may_use_pod = is_in_pod() && !kubeconfig && text_is_empty(context);
    AUTO(Json) merged = merge_files(&paths, may_use_pod || paths.count > 1, err);
    if (!merged)
        return error_wrap(err, "kubeconfig");
    const char *name = text_is_empty(context) ? json_text(merged, "current-context") : context;
    if (!*name && may_use_pod)
        return use_pod(config, err);
    if (!config_use_context(config, merged, name, err))
        return error_wrap(err, "kubeconfig");
    if (!*config->namespace && is_in_pod())
        use_pod_namespace(config, NULL);
    return true;
}
