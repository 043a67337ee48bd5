#include "keelson/release/removal.h"

#include "keelson/base/marks.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/list.h"

enum {
    ATTEMPTS = 5
};

static bool says_keep(const Json *object)
{
    return POLICY_KEEPS(json_text(object, "metadata", "annotations", HELM_RESOURCE_POLICY));
}

/* Says why the namespace has to stay, or NULL. The release's own custom resources are gone by now,
 * unless they are to be kept. */
static char *reason_to_keep_namespace(const Removal *removal, const char *namespace)
{
    Kube *kube = removal->release->kube;
    VECTOR_EACH (crd, removal->crds) {
        SCOPED(KubeResource) resource = {0};
        if (!discovery_find_crd(kube, *crd, &resource, NULL))
            return text_copy(
                "the cluster has a CRD that is not served, so its objects cannot be listed");
        if (!resource.namespaced)
            continue;
        AUTO(char) path = kube_path(resource.api_version, resource.plural, namespace, NULL);
        SCOPED(KubeList) list = {.kube = kube, .path = path, .flags = KUBE_METADATA};
        for (Json *item; (item = kube_list_next(&list));)
            if (!json_at(item, "metadata", "deletionTimestamp"))
                return text_format("it holds %s %s", resource.kind,
                                   json_text(item, "metadata", "name"));
        if (!kube_list_finish(&list, NULL))
            return text_format("the objects of CRD %s cannot be listed", *crd);
    }
    return NULL;
}

bool removal_spares(const Removal *removal, const Object *object, const Json *live)
{
    if (!release_owns(removal->release, live) || says_keep(object->body) || says_keep(live))
        return true;
    if (!object_is(object->body, "", "Namespace"))
        return false;
    const char *name = json_text(live, "metadata", "name");
    AUTO(char) reason = reason_to_keep_namespace(removal, name);
    AUTO(char) message = reason ? text_format("Namespace %s stays: %s", name, reason) : NULL;
    if (message)
        removal->release->warn(removal->release->argument, "NamespaceKept", message);
    return reason != NULL;
}

/* Adds the object's path to `going` if it is on its way out. */
static bool delete_if_owned(const Removal *removal, const Object *object, TextList *going,
                            Error *err)
{
    Kube *kube = removal->release->kube;
    for (int attempt = 1;; attempt++) {
        AUTO(Json) live = NULL;
        if (!kube_find(kube, object->path, KUBE_METADATA, &live, err))
            return false;
        if (!live || removal_spares(removal, object, live))
            return true;
        if (json_at(live, "metadata", "deletionTimestamp") ||
            kube_delete(kube, object->path, live, 0, err)) {
            text_list_add(going, object->path);
            return true;
        }
        if (err->kind != ERROR_CONFLICT || attempt == ATTEMPTS)
            return false;
    }
}

static bool delete_one(const Removal *removal, Object *object, const Manifest *kept, bool custom,
                       TextList *going, Error *err)
{
    if (!object_locate(object, removal->release, true, err))
        return err->kind != ERROR_UNAVAILABLE;
    if (text_equal(object->resource, "customresourcedefinitions.apiextensions.k8s.io") ||
        text_list_has(removal->crds, object->resource) != custom ||
        (kept && manifest_find(kept, object)))
        return true;
    return delete_if_owned(removal, object, going, err);
}

static bool delete_all(const Removal *removal, Manifest *old, const Manifest *kept, bool custom,
                       TextList *going, Error *err)
{
    for (size_t i = old->count; i-- > 0;) {
        SCOPED(Error) failure = {0};
        if (delete_one(removal, &old->items[i], kept, custom, going, &failure))
            continue;
        AUTO(char) title = object_title(old->items[i].body);
        error_wrap(&failure, "deleting %s", title);
        if (!removal->best_effort || failure.kind == ERROR_CANCELLED)
            return error_move(err, &failure);
        removal->release->warn(removal->release->argument, "LeftBehind", failure.message);
    }
    return true;
}

bool removal_await_gone(const Release *release, const char *path, Patience *patience, Error *err)
{
    for (;;) {
        AUTO(Json) live = NULL;
        if (!kube_find(release->kube, path, 0, &live, err))
            return false;
        if (!json_at(live, "metadata", "deletionTimestamp"))
            return true;
        AUTO(char) title = object_title(live);
        AUTO(char) awaited =
            text_format("%s to be deleted (finalizer %s)", title,
                        json_as_text(json_first(json_at(live, "metadata", "finalizers"))));
        if (!release_wait(release, patience, awaited, err))
            return false;
    }
}

bool removal_delete_custom(const Removal *removal, Manifest *old, const Manifest *kept, Error *err)
{
    SCOPED(TextList) going = {0};
    if (!delete_all(removal, old, kept, true, &going, err))
        return false;
    Patience patience = {0};
    VECTOR_EACH (path, &going)
        if (!removal->best_effort && !removal_await_gone(removal->release, *path, &patience, err))
            return false;
    return true;
}

bool removal_delete_rest(const Removal *removal, Manifest *old, const Manifest *kept, Error *err)
{
    SCOPED(TextList) going = {0};
    return delete_all(removal, old, kept, false, &going, err);
}
