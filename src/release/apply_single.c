/* Objects that are in no manifest: hooks, what crds/ holds, and the release's namespace. */
#include "body.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/write.h"
#include "keelson/release/apply.h"
#include "keelson/release/ownership.h"
#include "write.h"

static Json *write_named(const Release *release, Object *object, Error *err)
{
    AUTO(Json) live = NULL;
    if (!object_locate(object, release, false, err) ||
        !kube_find(release->kube, object->path, 0, &live, err))
        return NULL;
    AUTO(Json) body = json_copy(object->body);
    body_normalise(body);
    return write_object(release, object, body, live, 0, err);
}

static Json *write_as_is(const Release *release, Object *object, Error *err)
{
    const char *prefix = json_text(object->body, "metadata", "generateName");
    if (*json_text(object->body, "metadata", "name") || !*prefix)
        return write_named(release, object, err);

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
    for (PollTimer timer = {0};;) {
        SCOPED(Error) failure = {0};
        Json *live = write_as_is(release, object, &failure);
        if (live)
            return live;
        if (!kube_failure_will_pass(&failure) && failure.kind != ERROR_CONFLICT) {
            error_move(err, &failure);
            return NULL;
        }
        if (!write_await(release, &timer, object, &failure, err))
            return NULL;
    }
}

bool apply_if_absent(const Release *release, Manifest *manifest, Error *err)
{
    VECTOR_EACH (object, manifest) {
        AUTO(Json) live = NULL;
        release_mark_created(release, object->body);
        if (!object_locate(object, release, false, err) ||
            !kube_find(release->kube, object->path, KUBE_METADATA, &live, err) ||
            (!live && !kube_succeeded(apply_patiently(release, object, err))))
            return object_name_in_error(object, err);
    }
    return true;
}

bool apply_ensure_namespace(const Release *release, const Manifest *manifest, Error *err)
{
    const char *name = release->namespace;
    AUTO(char) path = kube_path("v1", "namespaces", NULL, name);
    if (kube_succeeded(kube_get(release->kube, path, KUBE_METADATA, NULL)))
        return true;
    SCOPED(Error) failure = {0};
    AUTO(Json) namespace =
        json_build("{'metadata': {'name': %s, 'labels': {'name': %s}}}", name, name);
    VECTOR_EACH (object, manifest)
        if (text_equal(object->path, path))
            release_mark(release, namespace);
    if (kube_succeeded(
            kube_create(release->kube, "/api/v1/namespaces", namespace, KUBE_AS_HELM, &failure)) ||
        failure.kind == ERROR_CONFLICT)
        return true;
    error_move(err, &failure);
    return error_wrap(err, "creating namespace %s", name);
}
