#include "lookup.h"

#include "keelson/crd/definition.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/list.h"

enum {
    LIST_LIMIT = 8 << 20,
    NOTED_LIMIT = 500,
};

/* Whether the template may see the object. */
static bool admit(Lookups *lookups, Json *object)
{
    AUTO(char) key = object_key(object);
    if (lookups->hidden_secrets && text_list_has(lookups->hidden_secrets, key))
        return false;
    if (json_at(lookups->rotated, key))
        json_merge(json_ensure(object, "data"), json_at(lookups->rotated, key));
    if (crd_is_one(object) && lookups->hidden_crds)
        return !text_list_has(lookups->hidden_crds, crd_name(object));
    return true;
}

static Json *list_objects(Lookups *lookups, const KubeResource *resource, const char *path,
                          Error *err)
{
    AUTO(char) kind = text_format("%sList", resource->kind);
    AUTO(Json) result = json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {}, 'items': []}",
                                   resource->api_version, kind);
    SCOPED(KubeList) list = {.kube = lookups->target->kube, .path = path};
    size_t size = 0;
    size_t footprint = 0;
    for (Json *item; (item = kube_list_next(&list));) {
        SCOPED(Buffer) text = {0};
        json_write(&text, item);
        size += text.length;
        if (size > LIST_LIMIT) {
            error_set_kind(err, ERROR_LIMIT, "the list is larger than the limit of %d bytes",
                           LIST_LIMIT);
            return NULL;
        }
        footprint += json_footprint(&text);
        if (!memory_budget_cover(lookups->target->budget, footprint, err))
            return NULL;
        json_set_text(item, "apiVersion", resource->api_version);
        json_set_text(item, "kind", resource->kind);
        if (admit(lookups, item))
            json_append(json_at(result, "items"), json_copy(item));
    }
    return kube_list_finish(&list, err) ? TAKE(result) : NULL;
}

/* A chart may leave an object out only because it exists. */
static bool note_found(Lookups *lookups, const KubeResource *resource, const Json *object,
                       Error *err)
{
    AUTO(char) crd = kube_resource_name(resource);
    bool may_hold_data = crd_index_has(lookups->crds, crd) || object_is(object, "", "Secret") ||
                         object_is(object, "", "ConfigMap") ||
                         object_is(object, "", "PersistentVolumeClaim");
    if (!lookups->own_resources || !may_hold_data ||
        !release_owns(&lookups->target->release, object))
        return true;
    AUTO(char) ref = object_key(object);
    text_list_add_once(lookups->own_resources, ref);
    return lookups->own_resources->count <= NOTED_LIMIT ||
           error_set_kind(err, ERROR_LIMIT,
                          "the chart looks up more than %d of its own objects by name",
                          NOTED_LIMIT);
}

static Json *find_objects(Lookups *lookups, const Json *query, Error *err)
{
    SCOPED(KubeResource) resource = {0};
    if (!discovery_find(lookups->target->kube, json_text(query, "apiVersion"),
                        json_text(query, "kind"), &resource, err))
        return NULL;
    const char *name = json_text(query, "name");
    AUTO(char) path = kube_path(resource.api_version, resource.plural,
                                resource.namespaced ? json_text(query, "namespace") : NULL, name);
    if (!*name)
        return list_objects(lookups, &resource, path, err);
    AUTO(Json) object = kube_get(lookups->target->kube, path, 0, err);
    if (!object || !note_found(lookups, &resource, object, err))
        return NULL;
    return admit(lookups, object) ? TAKE(object) : json_object();
}

Json *lookup_answer(const Json *query, void *argument, Error *err)
{
    Lookups *lookups = argument;
    lookups->asked_for_crds = lookups->asked_for_crds || crd_is_one(query);
    Json *found = find_objects(lookups, query, err);
    if (!found && err->kind == ERROR_NOT_FOUND)
        return json_object();
    if (!found)
        lookups->failure = err->kind;
    return found;
}
