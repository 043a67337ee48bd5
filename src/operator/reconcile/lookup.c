#include "reconcile/lookup.h"

#include "keelson/kube/discovery.h"
#include "keelson/kube/list.h"
#include "keelson/source/scope.h"
#include "reconcile/redact.h"

enum {
    LIST_LIMIT = 8 << 20
};

/* Whether the template may see the object. */
static bool admit(Lookups *lookups, const Json *object)
{
    if (crd_is_one(object) && lookups->hidden_crds)
        return !text_list_has(lookups->hidden_crds, crd_name(object));
    JSON_EACH (entry, json_text_is(object, "Secret", "kind") ? json_at(object, "data") : NULL) {
        SCOPED(Buffer) value = {0};
        source_read_key(object, json_key(entry), &value);
        redact_note_value(&lookups->r->secrets, buffer_text(&value));
    }
    return true;
}

static Json *list_objects(Lookups *lookups, const KubeResource *resource, const char *path,
                          Error *err)
{
    AUTO(char) kind = text_format("%sList", resource->kind);
    AUTO(Json) result = json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {}, 'items': []}",
                                   resource->api_version, kind);
    SCOPED(KubeList) list = {.kube = lookups->r->kube, .path = path};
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
        if (!allowance_cover(lookups->r->release.allowance, footprint, err))
            return NULL;
        json_set_text(item, "apiVersion", resource->api_version);
        json_set_text(item, "kind", resource->kind);
        if (admit(lookups, item))
            json_append(json_at(result, "items"), json_copy(item));
    }
    return kube_list_finish(&list, err) ? TAKE(result) : NULL;
}

static Json *find_objects(Lookups *lookups, const Json *query, Error *err)
{
    SCOPED(KubeResource) resource = {0};
    if (!discovery_find(lookups->r->kube, json_text(query, "apiVersion"), json_text(query, "kind"),
                        &resource, err))
        return NULL;
    const char *name = json_text(query, "name");
    AUTO(char) path = kube_path(resource.api_version, resource.plural,
                                resource.namespaced ? json_text(query, "namespace") : NULL, name);
    if (!*name)
        return list_objects(lookups, &resource, path, err);
    AUTO(Json) object = kube_get(lookups->r->kube, path, 0, err);
    return object && !admit(lookups, object) ? json_object() : TAKE(object);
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
