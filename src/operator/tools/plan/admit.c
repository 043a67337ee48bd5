/* From the files to what the cluster would hold once they are applied. */
#include "keelson/kube/failure.h"
#include "keelson/kube/overlay.h"
#include "keelson/loop/retry.h"
#include "keelson/release/manifest.h"
#include "plan.h"

/* Whoever may not read namespaces finds out by the dry runs. */
static bool is_missing(Kube *kube, const char *namespace)
{
    AUTO(char) path = kube_path("v1", "namespaces", NULL, namespace);
    AUTO(Json) live = NULL;
    return kube_find(kube, path, KUBE_METADATA, &live, NULL) && !live;
}

/* Of an exported resource, only what its author wrote counts. */
static Json *lay_over(const Json *live, const Json *given)
{
    Json *resource = json_copy(given);
    AUTO(Json) metadata = json_copy(json_at(live, "metadata"));
    json_remove(metadata, "managedFields");
    json_remove(resource, "status");
    static const char *const kept_by_server[] = {
        "uid",           "resourceVersion",   "generation", "creationTimestamp",
        "managedFields", "deletionTimestamp", "finalizers", "deletionGracePeriodSeconds",
        "selfLink",      "ownerReferences"};
    for (size_t i = 0; i < LENGTH(kept_by_server); i++)
        json_remove(json_at(resource, "metadata"), kept_by_server[i]);
    if (!metadata)
        return resource;
    json_merge(metadata, json_at(resource, "metadata"));
    json_set(resource, "metadata", TAKE(metadata));
    return resource;
}

/* Without the server's defaults, a spec counts as unchanged if the live one has all that it says.
 */
static void count_generation(Json *resource, const Json *live)
{
    AUTO(Json) merged = json_copy(json_at(live, "spec"));
    if (merged)
        json_merge(merged, json_at(resource, "spec"));
    bool is_same = merged && json_equal(merged, json_at(live, "spec"));
    json_set(json_at(resource, "metadata"), "generation",
             json_number(json_integer(live, "metadata", "generation") + !is_same));
}

/* Where its namespace is still to come, another will do for the schema's checks. */
static Json *try_creating(Kube *kube, const Json *resource, Error *failure)
{
    const char *namespace = json_text(resource, "metadata", "namespace");
    const char *tried_in = is_missing(kube, namespace) ? "default" : namespace;
    AUTO(char) collection = kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, tried_in, NULL);
    AUTO(Json) trial = json_copy(resource);
    json_set_text(json_at(trial, "metadata"), "namespace", tried_in);
    Json *stored = kube_create(kube, collection, trial, KUBE_DRY_RUN | KUBE_STRICT, failure);
    if (stored)
        json_set_text(json_at(stored, "metadata"), "namespace", namespace);
    return stored;
}

/* Not found means that Keelson is not installed yet, and a conflict comes after the checks. */
static bool is_rejection(const Error *failure)
{
    return failure->cause != CAUSE_NO_DRY_RUN && failure->kind != ERROR_NOT_FOUND &&
           failure->kind != ERROR_CONFLICT;
}

Json *plan_admit(Kube *kube, const Json *given, Error *err)
{
    AUTO(char) path =
        kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, json_text(given, "metadata", "namespace"),
                  json_text(given, "metadata", "name"));
    for (Retry retry = {0};;) {
        AUTO(Json) live = NULL;
        if (!kube_find(kube, path, 0, &live, err))
            return NULL;
        SCOPED(Error) failure = {0};
        AUTO(Json) resource = lay_over(live, given);
        AUTO(Json) stored =
            live ? kube_replace(kube, path, resource, KUBE_DRY_RUN | KUBE_STRICT, &failure)
                 : try_creating(kube, resource, &failure);
        /* The operator may write the status between the read and the dry run. */
        bool is_outdated = live && failure.kind == ERROR_CONFLICT;
        if (is_outdated && retry_allows(&retry) && task_sleep(retry_delay(&retry), NULL))
            continue;
        if (!stored && (is_outdated || is_rejection(&failure))) {
            error_move(err, &failure);
            return NULL;
        }
        if (!stored)
            count_generation(resource, live);
        Json *admitted = stored ? TAKE(stored) : TAKE(resource);
        json_set(admitted, "status", json_detach(live, "status"));
        return admitted;
    }
}

Json *plan_admit_deletion(Kube *kube, const char *namespace, const char *name, Error *err)
{
    AUTO(char) path = kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, namespace, name);
    Json *live = kube_get(kube, path, 0, err);
    if (live)
        json_set_text(json_at(live, "metadata"), "deletionTimestamp", clock_timestamp().text);
    return live;
}

void plan_announce_namespace(Kube *kube, const char *name)
{
    AUTO(char) path = kube_path("v1", "namespaces", NULL, name);
    AUTO(Json) namespace = json_build("{'kind': 'Namespace', 'metadata': {'name': %s}}", name);
    if (is_missing(kube, name))
        overlay_announce(kube, path, namespace);
}

static void announce_crd(Planner *planner, const Json *crd)
{
    if (!crd_index_has(&planner->cluster->crds, crd_name(crd)))
        plan_announce_crd(planner, NULL, crd, true);
}

void plan_announce_given(Planner *planner)
{
    Kube *kube = planner->shared.home.kube;
    Release target = {.kube = kube, .namespace = planner->request->namespace};
    JSON_EACH (given, planner->request->given) {
        const char *kind = json_text(given, "kind");
        if (object_is(given, "", "Namespace")) {
            plan_announce_namespace(kube, json_text(given, "metadata", "name"));
        } else if (object_is(given, RELEASE_GROUP, RELEASE_KIND)) {
            plan_announce_namespace(kube, json_text(given, "metadata", "namespace"));
        } else if (crd_is_one(given)) {
            announce_crd(planner, given);
        } else if (text_ends_with(kind, "RoleBinding")) {
            SCOPED(Object) object = {.body = json_copy(given)};
            AUTO(Json) live = NULL;
            if (object_locate(&object, &target, true, NULL) &&
                kube_find(kube, object.path, 0, &live, NULL) &&
                (!live || !json_equal(json_at(live, "subjects"), json_at(given, "subjects"))))
                overlay_announce(kube, object.path, object.body);
        }
    }
}
