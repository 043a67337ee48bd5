#include <string.h>

#include "connection.h"

Kube *kube_new(void)
{
    Kube *kube = NEW(Kube);
    *kube = (Kube){.connection = NEW(Connection), .owns_connection = true};
    kube->connection->home = kube->connection;
    kube->connection->send_by = NEVER;
    return kube;
}

Kube *kube_open(const char *kubeconfig, const char *context, Error *err)
{
    AUTO(Kube) kube = kube_new();
    return config_load(&kube->connection->config, kubeconfig, context, err) ? TAKE(kube) : NULL;
}

Kube *kube_as(const Kube *kube, const char *namespace, const char *account)
{
    Kube *other = NEW(Kube);
    other->connection = kube ? kube->connection : NULL;
    if (account)
        other->user = text_format("system:serviceaccount:%s:%s", namespace, account);
    return other;
}

void kube_attach(Kube *identity, const Kube *kube)
{
    identity->connection = kube->connection;
}

void kube_free(Kube *kube)
{
    if (!kube)
        return;
    if (kube->owns_connection) {
        config_clear(&kube->connection->config);
        for (size_t i = 0; i < LENGTH(kube->connection->roots); i++)
            discovery_root_clear(&kube->connection->roots[i]);
        pending_apis_clear(&kube->connection->pending_apis);
        files_free(kube->connection->files);
        overlay_free(kube->connection->overlay);
        free(kube->connection->server_version);
        free(kube->connection->cut_off);
        free(kube->connection);
    }
    free(kube->user);
    free(kube);
}

const char *kube_namespace(const Kube *kube)
{
    return kube->connection->config.namespace;
}

bool kube_is_in_cluster(const Kube *kube)
{
    return kube->connection->config.in_cluster;
}

bool kube_is_files(const Kube *kube)
{
    return kube->connection->files != NULL;
}

bool kube_is_impersonating(const Kube *kube)
{
    return kube->user != NULL;
}

size_t kube_width(const Kube *kube)
{
    return throttle_width(&kube->connection->throttle);
}

bool kube_is_far(const Kube *kube)
{
    return throttle_is_far(&kube->connection->throttle);
}

const char *kube_user(const Kube *kube)
{
    return text_or_empty(kube->user);
}

const KubeCounters *kube_counters(const Kube *kube)
{
    return &kube->connection->home->counters;
}

Json *kube_get(Kube *kube, const char *path, KubeFlags flags, Error *err)
{
    AUTO(char) target = text_copy(path);
    if (flags & KUBE_CACHED)
        kube_path_add(&target, "resourceVersion", "0");
    KubeRequest request = {"GET", target, .accept = request_accept_for(flags),
                           .is_probe = flags & KUBE_PROBE};
    return request_json(kube, &request, err);
}

bool kube_get_text(Kube *kube, const char *path, Buffer *text, size_t limit, Error *err)
{
    AUTO(HttpTransfer) transfer =
        request_open(kube, &(KubeRequest){"GET", path, "*/*", .limit = limit}, err);
    return transfer && http_read_all(transfer, text, err);
}

bool kube_find(Kube *kube, const char *path, KubeFlags flags, Json **object, Error *err)
{
    SCOPED(Error) failure = {0};
    Json *found = kube_get(kube, path, flags, &failure);
    if (!found && failure.kind != ERROR_NOT_FOUND)
        return error_move(err, &failure);
    *object = found;
    return true;
}

bool kube_may(Kube *kube, const KubeAccess *access, bool *allowed, Error *err)
{
    AUTO(Json) review =
        json_build("{'spec': {'resourceAttributes': {'verb': %s, 'group': "
                   "%s, 'resource': %s, 'namespace': %s, 'name': %s}}}",
                   access->verb, access->group, access->plural, access->namespace, access->name);
    AUTO(Json) answer =
        kube_create(kube, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review, 0, err);
    if (!answer)
        return false;
    *allowed = json_is_true(answer, "status", "allowed");
    return true;
}

bool kube_succeeded(Json *answer)
{
    bool answered = answer != NULL;
    json_free(answer);
    return answered;
}
