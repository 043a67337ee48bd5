#include "keelson/release/apply.h"

#include <string.h>

#include "field_managers.h"
#include "keelson/base/marks.h"
#include "keelson/kube/discovery.h"
#include "keelson/loop/task.h"
#include "keelson/release/drift.h"

enum {
    WIDTH = 4
};

/* Words by which the API server says that it cannot take an object yet. */
static const char *const passing_troubles[] = {
    "failed calling webhook",
    "conversion webhook",
    "the cluster does not serve",
    "does not answer",
    "could not find the requested resource",
    "currently unable to handle",
};

typedef struct {
    const Release *release;
    Object *objects;
    const TextList *coming_apis;
    Awaited *awaited;
    VECTOR(Object *) deferred;
    Error trouble; /* of one that is deferred */
} Batch;

static void batch_clear(Batch *batch)
{
    free(batch->deferred.items);
    error_clear(&batch->trouble);
}
DEFINE_SCOPED(Batch, batch_clear)

static bool is_passing(const Error *err)
{
    for (size_t i = 0; i < LENGTH(passing_troubles); i++)
        if (strstr(err->message, passing_troubles[i]))
            return true;
    return false;
}

static bool name_object(const Object *object, Error *err)
{
    AUTO(char) title = object_title(object->body);
    return error_wrap(err, "%s", title);
}

static bool check_owner(const Release *release, const Json *live, Error *err)
{
    const Json *annotations = json_at(live, "metadata", "annotations");
    if (!live || release_owns(release, live) || release->take_ownership)
        return true;
    AUTO(char) holder = *json_text(annotations, HELM_RELEASE_NAME)
                            ? text_format("belongs to the release %s/%s",
                                          json_text(annotations, HELM_RELEASE_NAMESPACE),
                                          json_text(annotations, HELM_RELEASE_NAME))
                            : text_copy("exists, and is not this release's");
    return error_set_kind(err, ERROR_CONFLICT,
                          "it %s. Rename it in the values, or set spec.takeOwnership: true",
                          holder);
}

/* The cache will do: the apply checks the owner again. */
static bool check_one(size_t index, void *argument, Error *err)
{
    Batch *batch = argument;
    Object *object = &batch->objects[index];
    AUTO(char) api = text_format("%s/%s", json_text(object->body, "apiVersion"),
                                 json_text(object->body, "kind"));
    AUTO(Json) live = NULL;
    SCOPED(Error) failure = {0};
    bool coming = text_list_has(batch->coming_apis, api);
    object->absent = coming;
    if (object_locate(object, batch->release, coming, &failure) &&
        kube_find(batch->release->kube, object->path, KUBE_METADATA | KUBE_CACHED, &live,
                  &failure) &&
        check_owner(batch->release, live, &failure)) {
        object->absent = !live;
        return true;
    }
    if (failure.kind == ERROR_NOT_FOUND && !coming)
        error_set(&failure, "%s. Install its CRD first, or turn it off in the values",
                  failure.message);
    else if (is_passing(&failure))
        return true;
    error_move(err, &failure);
    return name_object(object, err);
}

bool apply_check(const Release *release, Manifest *manifest, const TextList *coming_apis,
                 Error *err)
{
    SCOPED(Batch) batch = {release, manifest->items, .coming_apis = coming_apis};
    return task_each(manifest->count, WIDTH, check_one, &batch, err);
}

/* An apply that names a resourceVersion creates an object that is absent, and conflicts with one
 * that is there. So of two releases that both find it free, only one gets it. */
static Json *apply_as_new(const Release *release, const Object *object, Error *err)
{
    AUTO(Json) body = drift_yielding_body(release, object, NULL, YIELD_ON_DEPLOY);
    json_set_text(json_at(body, "metadata"), "resourceVersion", "1");
    return kube_apply(release->kube, object->path, body, KUBE_AS_HELM, err);
}

static Json *apply_if_owned(const Release *release, Object *object, Error *err)
{
    AUTO(Json) live = NULL;
    if (!object_locate(object, release, false, err) ||
        (!TAKE(object->absent) && !kube_find(release->kube, object->path, 0, &live, err)))
        return NULL;
    if (!live) {
        SCOPED(Error) failure = {0};
        Json *created = apply_as_new(release, object, &failure);
        if (!created && failure.kind != ERROR_CONFLICT && failure.kind != ERROR_INVALID)
            error_move(err, &failure);
        if (!failure.message || !kube_find(release->kube, object->path, 0, &live, err))
            return created;
    }
    if (!check_owner(release, live, err) || !field_managers_take_over(release, object, live, err))
        return NULL;
    AUTO(Json) body = drift_yielding_body(release, object, live, YIELD_ON_DEPLOY);
    return kube_apply(release->kube, object->path, body, KUBE_AS_HELM, err);
}

static bool apply_or_defer(Batch *batch, Object *object, Error *err)
{
    SCOPED(Error) failure = {0};
    SCOPED(Buffer) cause = {0};
    AUTO(Json) live = apply_if_owned(batch->release, object, &failure);
    if (live) {
        if (readiness_of(live, &cause) != READINESS_READY)
            text_list_add(batch->awaited, object->path);
        return true;
    }
    name_object(object, &failure);
    if (!is_passing(&failure))
        return error_move(err, &failure);
    if (!batch->deferred.count)
        error_move(&batch->trouble, &failure);
    VECTOR_PUSH(&batch->deferred, object);
    return true;
}

static bool apply_one(size_t index, void *argument, Error *err)
{
    Batch *batch = argument;
    return apply_or_defer(batch, &batch->objects[index], err);
}

static bool await_trouble(const Release *release, Patience *patience, const Error *trouble,
                          Error *err)
{
    AUTO(char) awaited = text_format("the API server to take %s", trouble->message);
    return release_wait(release, patience, awaited, err) && discovery_refresh(release->kube, err);
}

static bool apply_deferred(Batch *batch, Error *err)
{
    for (Patience patience = {0}; batch->deferred.count;) {
        SCOPED(Batch) earlier = {.deferred = TAKE(batch->deferred),
                                 .trouble = TAKE(batch->trouble)};
        if (!await_trouble(batch->release, &patience, &earlier.trouble, err))
            return false;
        VECTOR_EACH (object, &earlier.deferred)
            if (!apply_or_defer(batch, *object, err))
                return false;
    }
    return true;
}

/* An object that the chart renders twice ends a run too, so that the later one wins. */
static size_t run_length(const Object *first, size_t limit)
{
    SCOPED(TextList) names = {0};
    for (; names.count < limit;
         text_list_add(&names, json_text(first[names.count].body, "metadata", "name"))) {
        const Json *body = first[names.count].body;
        if (!json_text_is(body, json_text(first->body, "kind"), "kind") ||
            text_list_has(&names, json_text(body, "metadata", "name")))
            break;
    }
    return names.count;
}

bool apply_manifest(const Release *release, Manifest *manifest, Awaited *awaited, Error *err)
{
    SCOPED(Batch) batch = {release, .awaited = awaited};
    for (size_t done = 0; done < manifest->count;) {
        batch.objects = manifest->items + done;
        size_t count = run_length(batch.objects, manifest->count - done);
        if (!task_each(count, WIDTH, apply_one, &batch, err))
            return false;
        done += count;
    }
    return apply_deferred(&batch, err);
}

static Json *write_as_is(const Release *release, Object *object, Error *err)
{
    const char *prefix = json_text(object->body, "metadata", "generateName");
    if (*json_text(object->body, "metadata", "name") || !*prefix)
        return object_locate(object, release, false, err)
                   ? kube_apply(release->kube, object->path, object->body, KUBE_AS_HELM, err)
                   : NULL;

    SCOPED(KubeResource) resource = {0};
    if (!discovery_find(release->kube, json_text(object->body, "apiVersion"),
                        json_text(object->body, "kind"), &resource, err))
        return NULL;
    const char *namespace = json_text(object->body, "metadata", "namespace");
    AUTO(char) collection = kube_path(resource.api_version, resource.plural,
                                      !resource.namespaced ? NULL
                                      : *namespace         ? namespace
                                                           : release->namespace,
                                      NULL);
    Json *created = kube_create(release->kube, collection, object->body, KUBE_AS_HELM, err);
    if (created) {
        json_set_text(json_at(object->body, "metadata"), "name",
                      json_text(created, "metadata", "name"));
        object_locate(object, release, false, NULL);
    }
    return created;
}

Json *apply_patiently(const Release *release, Object *object, Error *err)
{
    for (Patience patience = {0};;) {
        SCOPED(Error) failure = {0};
        Json *live = write_as_is(release, object, &failure);
        if (live)
            return live;
        if (!is_passing(&failure)) {
            error_move(err, &failure);
            return NULL;
        }
        name_object(object, &failure);
        if (!await_trouble(release, &patience, &failure, err))
            return NULL;
    }
}

bool apply_if_absent(const Release *release, Manifest *manifest, Error *err)
{
    VECTOR_EACH (object, manifest) {
        AUTO(Json) live = NULL;
        if (!object_locate(object, release, false, err) ||
            !kube_find(release->kube, object->path, KUBE_METADATA, &live, err) ||
            (!live && !kube_succeeded(apply_patiently(release, object, err))))
            return name_object(object, err);
    }
    return true;
}

bool apply_ensure_namespace(const Release *release, const Manifest *manifest, Error *err)
{
    AUTO(char) path = kube_path("v1", "namespaces", NULL, release->namespace);
    if (kube_succeeded(kube_get(release->kube, path, KUBE_METADATA, NULL)))
        return true;
    SCOPED(Error) failure = {0};
    AUTO(Json) namespace = json_build("{'metadata': {'name': %s, 'labels': {'name': %s}}}",
                                      release->namespace, release->namespace);
    VECTOR_EACH (object, manifest)
        if (text_equal(object->path, path))
            release_mark(release, namespace);
    if (kube_succeeded(
            kube_create(release->kube, "/api/v1/namespaces", namespace, KUBE_AS_HELM, &failure)) ||
        failure.kind == ERROR_CONFLICT)
        return true;
    error_move(err, &failure);
    return error_wrap(err, "creating namespace %s", release->namespace);
}
