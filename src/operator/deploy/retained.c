#include "retained.h"

#include "keelson/kube/discovery.h"

enum {
    LISTED_LIMIT = 500
};

static bool is_listed(const RetainedObjects *retained, const Object *object)
{
    const Json *metadata = json_at(object->body, "metadata");
    VECTOR_EACH (item, retained)
        if (json_text_is(metadata, item->name, "name") &&
            json_text_is(metadata, text_or_empty(item->namespace), "namespace")) {
            AUTO(char) group = api_group_of(text_or_empty(item->api_version));
            if (object_is(object->body, group, item->kind))
                return true;
        }
    return false;
}

void retained_note(RetainedObjects *retained, const ChangeSet *changes, Wave wave)
{
    VECTOR_EACH (step, &changes->steps) {
        const Json *body = step->object->body;
        if (step->wave != wave || step->action != STEP_RETAIN || retained->count >= LISTED_LIMIT ||
            is_listed(retained, step->object))
            continue;
        RetainedObject item = {
            .api_version = text_copy(json_text(body, "apiVersion")),
            .kind = text_copy(json_text(body, "kind")),
            .namespace = text_copy(json_text(body, "metadata", "namespace")),
            .name = text_copy(json_text(body, "metadata", "name")),
            .reason = text_copy(step->reason),
        };
        VECTOR_PUSH(retained, item);
    }
}

/* One that cannot be read now stays listed. */
static bool is_still_retained(RetainedObject *item, Kube *kube)
{
    SCOPED(KubeResource) kind = {0};
    SCOPED(Error) failure = {0};
    if (!discovery_find_any_version(kube, text_or_empty(item->api_version),
                                    text_or_empty(item->kind), &kind, &failure))
        return failure.kind != ERROR_NOT_FOUND;
    text_replace(&item->api_version, kind.api_version);
    AUTO(char) path = kube_path(kind.api_version, kind.plural, item->namespace, item->name);
    AUTO(Json) live = NULL;
    return !kube_find(kube, path, KUBE_METADATA, &live, NULL) ||
           json_at(live, "metadata", "annotations", ANNOTATION_RETAINED);
}

void retained_refresh(RetainedObjects *retained, Kube *kube)
{
    for (size_t i = retained->count; i-- > 0;) {
        RetainedObject *item = &retained->items[i];
        if (is_still_retained(item, kube))
            continue;
        shape_clear(&retained_shape, item);
        VECTOR_REMOVE(retained, item);
    }
}
