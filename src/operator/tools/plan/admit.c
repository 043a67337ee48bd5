/* From the files to what the cluster would hold once they are applied. */
#include "keelson/cluster/locate.h"
#include "keelson/kube/overlay.h"
#include "keelson/kube/write.h"
#include "keelson/loop/retry.h"
#include "planner.h"

#define RBAC_GROUP "rbac.authorization.k8s.io"

/* Whoever may not read namespaces finds out by the dry runs. */
static bool check_missing(Kube *kube, const char *namespace, bool *is_missing, Error *err)
{
    AUTO(char) path = kube_path("v1", "namespaces", NULL, namespace);
    AUTO(Json) live = NULL;
    SCOPED(Error) failure = {0};
    *is_missing = kube_find(kube, path, KUBE_METADATA, &live, &failure) && !live;
    if (!error_may_pass(&failure))
        return true;
    error_move(err, &failure);
    return error_wrap(err, "reading namespace %s", namespace);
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
    bool is_missing = false;
    if (!check_missing(kube, namespace, &is_missing, failure))
        return NULL;
    const char *tried_in = is_missing ? "default" : namespace;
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

bool plan_announce_namespace(Kube *kube, const char *name, Error *err)
{
    AUTO(char) path = kube_path("v1", "namespaces", NULL, name);
    AUTO(Json) namespace = json_build("{'kind': 'Namespace', 'metadata': {'name': %s}}", name);
    bool is_missing = false;
    if (!check_missing(kube, name, &is_missing, err))
        return false;
    if (is_missing)
        overlay_announce(kube, path, TAKE(namespace));
    return true;
}

static void announce_crd(Planner *planner, const Json *crd)
{
    if (!crd_index_has(&planner->shared.home.crds, crd_name(crd)))
        plan_announce_crd(&planner->shared.home, NULL, json_copy(crd), true);
}

static bool announce_binding(Cluster *cluster, const char *namespace, const Json *given, Error *err)
{
    Kube *kube = cluster->kube;
    Target target = {.cluster = cluster, .kube = kube, .release = {.namespace = namespace}};
    SCOPED(Object) object = {.body = json_copy(given)};
    AUTO(Json) live = NULL;
    SCOPED(Error) failure = {0};
    if (!object_locate(&object, &target, true, &failure) ||
        !kube_find(kube, object.path, 0, &live, &failure))
        return !error_may_pass(&failure) || error_move(err, &failure);
    if (!live || !json_equal(json_at(live, "subjects"), json_at(given, "subjects")))
        overlay_announce(kube, object.path, TAKE(object.body));
    return true;
}

static bool announce(Planner *planner, const Json *given, Error *err)
{
    Kube *kube = planner->shared.home.kube;
    if (object_is(given, "", "Namespace"))
        return plan_announce_namespace(kube, json_text(given, "metadata", "name"), err);
    if (object_is(given, RBAC_GROUP, "RoleBinding") ||
        object_is(given, RBAC_GROUP, "ClusterRoleBinding"))
        return announce_binding(&planner->shared.home, planner->request->namespace, given, err);
    if (crd_is_one(given))
        announce_crd(planner, given);
    return true;
}

bool plan_announce_given(Planner *planner, Error *err)
{
    VECTOR_EACH (given, &planner->request->files->objects)
        if (!announce(planner, (*given)->body, err))
            return false;
    return true;
}
