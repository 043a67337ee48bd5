#include "keelson/kube/write.h"

#include "connection.h"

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
    if (!kube_is_files(kube))
        json_write(&body, write->body);
    SCOPED(KubeRemarks) unasked = {0};
    KubeRequest request = {
        .method = verbs[write->verb].method,
        .path = target,
        .accept = request_accept_for(write->flags),
        .content_type = verbs[write->verb].content_type,
        .body = &body,
        .object = write->body,
        .remarks = write->remarks ? write->remarks : &unasked,
    };
    Json *answer = request_json(kube, &request, err);
    if (answer && kube->warning_listener &&
        (!(write->flags & KUBE_DRY_RUN) || kube->connection->overlay))
        announce_warnings(kube, write, answer, &request.remarks->warnings);
    return answer;
}

static Json *send_object(Kube *kube, KubeVerb verb, const char *path, const Json *object,
                         KubeFlags flags, Error *err)
{
    return kube_write(
        kube, &(KubeWrite){.verb = verb, .path = path, .body = object, .flags = flags}, err);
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
