#include <string.h>

#include "connection.h"

Kube *kube_open(const char *kubeconfig, const char *context, Error *err)
{
    AUTO(Kube) kube = NEW(Kube);
    *kube = (Kube){.connection = NEW(Connection), .owns_connection = true};
    kube->connection->send_by = NEVER;
    return config_load(&kube->connection->config, kubeconfig, context, err) ? TAKE(kube) : NULL;
}

Kube *kube_as(const Kube *kube, const char *namespace, const char *account)
{
    Kube *other = NEW(Kube);
    other->connection = kube->connection;
    if (account)
        other->user = text_format("system:serviceaccount:%s:%s", namespace, account);
    return other;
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
        overlay_free(kube->connection->overlay);
        free(kube->connection->server_version);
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

bool kube_is_impersonating(const Kube *kube)
{
    return kube->user != NULL;
}

const KubeCounters *kube_counters(const Kube *kube)
{
    return &kube->connection->counters;
}

static const char *accept_for(KubeFlags flags)
{
    return flags & KUBE_METADATA ? ACCEPT_METADATA ",application/json" : NULL;
}

static const struct {
    const char *method;
    const char *content_type;
} verbs[] = {
    [KUBE_CREATE] = {"POST", "application/json"},
    [KUBE_REPLACE] = {"PUT", "application/json"},
    [KUBE_MERGE_PATCH] = {"PATCH", "application/merge-patch+json"},
    [KUBE_JSON_PATCH] = {"PATCH", "application/json-patch+json"},
    [KUBE_APPLY] = {"PATCH", "application/apply-patch+yaml"},
};

static void announce_warnings(const Kube *kube, const KubeWrite *write, const Json *answer,
                              const TextList *warnings)
{
    const char *kind = json_text(write->flags & KUBE_METADATA ? write->body : answer, "kind");
    const char *namespace = json_text(answer, "metadata", "namespace");
    VECTOR_EACH (warning, warnings) {
        AUTO(char) subject =
            text_format("%s%s%s%s%s", kind, *kind ? " " : "", namespace, *namespace ? "/" : "",
                        json_text(answer, "metadata", "name"));
        kube->warning_listener(kube->warning_argument, subject, *warning);
    }
}

Json *kube_write(Kube *kube, const KubeWrite *write, Error *err)
{
    AUTO(char) target = text_copy(write->path);
    if (write->verb == KUBE_APPLY)
        kube_path_add(&target, "force", "true");
    kube_path_add(&target, "fieldManager", write->flags & KUBE_AS_HELM ? "helm" : "keelson");
    if (write->flags & KUBE_DRY_RUN)
        kube_path_add(&target, "dryRun", "All");
    if (write->flags & KUBE_STRICT)
        kube_path_add(&target, "fieldValidation", "Strict");
    SCOPED(Buffer) body = {0};
    json_write(&body, write->body);
    SCOPED(KubeRemarks) unasked = {0};
    KubeRequest request = {
        .method = verbs[write->verb].method,
        .path = target,
        .accept = accept_for(write->flags),
        .content_type = verbs[write->verb].content_type,
        .body = &body,
        .remarks = write->remarks ? write->remarks : &unasked,
    };
    Json *answer = request_json(kube, &request, err);
    if (answer && kube->warning_listener && !(write->flags & KUBE_DRY_RUN))
        announce_warnings(kube, write, answer, &request.remarks->warnings);
    return answer;
}

static Json *send_object(Kube *kube, KubeVerb verb, const char *path, const Json *object,
                         KubeFlags flags, Error *err)
{
    return kube_write(
        kube, &(KubeWrite){.verb = verb, .path = path, .body = object, .flags = flags}, err);
}

Json *kube_get(Kube *kube, const char *path, KubeFlags flags, Error *err)
{
    AUTO(char) target = text_copy(path);
    if (flags & KUBE_CACHED)
        kube_path_add(&target, "resourceVersion", "0");
    return request_json(kube, &(KubeRequest){"GET", target, .accept = accept_for(flags)}, err);
}

Json *kube_create(Kube *kube, const char *collection, const Json *object, KubeFlags flags,
                  Error *err)
{
    return send_object(kube, KUBE_CREATE, collection, object, flags, err);
}

Json *kube_replace(Kube *kube, const char *path, const Json *object, KubeFlags flags, Error *err)
{
    return send_object(kube, KUBE_REPLACE, path, object, flags, err);
}

Json *kube_merge_patch(Kube *kube, const char *path, const Json *patch, KubeFlags flags, Error *err)
{
    return send_object(kube, KUBE_MERGE_PATCH, path, patch, flags, err);
}

Json *kube_apply(Kube *kube, const char *path, const Json *object, KubeFlags flags, Error *err)
{
    return send_object(kube, KUBE_APPLY, path, object, flags, err);
}

Json *kube_json_patch(Kube *kube, const char *path, const Json *operations, Error *err)
{
    return send_object(kube, KUBE_JSON_PATCH, path, operations, 0, err);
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

bool kube_delete(Kube *kube, const char *path, const Json *live, KubeFlags flags, Error *err)
{
    AUTO(Json) options = json_build(
        "{'propagationPolicy': %s, 'preconditions': {'uid': %s, 'resourceVersion': %s}}",
        flags & KUBE_ORPHAN ? "Orphan" : "Background", json_text(live, "metadata", "uid"),
        json_text(live, "metadata", "resourceVersion"));
    if (flags & KUBE_DRY_RUN)
        json_set(options, "dryRun", json_build("['All']"));
    SCOPED(Buffer) body = {0};
    json_write(&body, options);

    SCOPED(Error) failure = {0};
    KubeRequest request = {"DELETE", path, .content_type = "application/json", .body = &body};
    return kube_succeeded(request_json(kube, &request, &failure)) ||
           failure.kind == ERROR_NOT_FOUND || error_move(err, &failure);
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
