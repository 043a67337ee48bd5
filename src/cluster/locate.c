#include "keelson/cluster/locate.h"

#include "keelson/kube/discovery.h"

static void place(Object *object, const Target *target, const KubeResource *resource)
{
    Json *metadata = json_ensure(object->body, "metadata");
    if (!resource->namespaced)
        json_remove(metadata, "namespace");
    else if (!*json_text(metadata, "namespace"))
        json_set_text(metadata, "namespace", target->release.namespace);
    object_identify(object);
    free(object->resource);
    object->resource = kube_resource_name(resource);
}

bool object_locate(Object *object, const Target *target, bool any_version, Error *err)
{
    const char *api_version = json_text(object->body, "apiVersion");
    SCOPED(KubeResource) resource = {0};
    if (!(any_version ? discovery_find_any_version : discovery_find)(
            target->kube, api_version, json_text(object->body, "kind"), &resource, err))
        return false;
    place(object, target, &resource);
    object->is_custom =
        resource.is_assumed || crd_index_has(&target->cluster->crds, object->resource);
    if (text_equal(resource.api_version, api_version))
        object->serving = SERVING_NOW;
    if (!*object->ref.name)
        return object_has_generated_name(object) ||
               error_set_kind(err, ERROR_INVALID, "it has no metadata.name");
    free(object->path);
    object->path =
        kube_path(resource.api_version, resource.plural, object->ref.namespace, object->ref.name);
    return true;
}

char *object_collection(const Object *object, const Target *target, Error *err)
{
    SCOPED(KubeResource) resource = {0};
    if (!discovery_find(target->kube, json_text(object->body, "apiVersion"), object->ref.kind,
                        &resource, err))
        return NULL;
    return kube_path(resource.api_version, resource.plural, object->ref.namespace, NULL);
}

static const Json *find_coming(const CrdBundle *coming, const Object *object)
{
    VECTOR_EACH (entry, coming) {
        const Json *spec = json_at(entry->crd, "spec");
        if (object_is(object->body, json_text(spec, "group"), json_text(spec, "names", "kind")) &&
            crd_serves(entry->crd, crd_version_name_of(object->body)))
            return entry->crd;
    }
    return NULL;
}

static void locate_one(Object *object, const Target *target, const CrdBundle *coming)
{
    SCOPED(Error) failure = {0};
    object->serving = SERVING_NONE;
    if (!object_locate(object, target, true, &failure))
        object_identify(object);
    if (failure.kind == ERROR_UNAVAILABLE)
        object->serving = SERVING_UNKNOWN;
    const Json *crd = object->serving != SERVING_NOW && coming ? find_coming(coming, object) : NULL;
    if (!crd)
        return;
    SCOPED(KubeResource) resource = {
        .api_version = text_copy(json_text(object->body, "apiVersion")),
        .plural = text_copy(json_text(crd, "spec", "names", "plural")),
        .namespaced = json_text_is(crd, "Namespaced", "spec", "scope"),
    };
    place(object, target, &resource);
    object->is_custom = true;
    object->serving = SERVING_SOON;
}

void manifest_locate(Manifest *manifest, const Target *target, const CrdBundle *coming)
{
    VECTOR_EACH (object, manifest)
        locate_one(object, target, coming);
}
