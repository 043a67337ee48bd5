#include "retained.h"

#include "keelson/kube/discovery.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/list.h"

enum {
    LISTED_LIMIT = 500,
    NAMED_LIMIT = 10,
};

static bool is_listed(const RetainedObjects *retained, const RetainedObject *object)
{
    AUTO(char) group = api_group_of(object->api_version);
    VECTOR_EACH (item, retained) {
        AUTO(char) its_group = api_group_of(text_or_empty(item->api_version));
        if (text_equal(item->name, object->name) && text_equal(item->kind, object->kind) &&
            text_equal(text_or_empty(item->namespace), text_or_empty(object->namespace)) &&
            text_equal(its_group, group))
            return true;
    }
    return false;
}

void retained_note(RetainedObjects *retained, const Plan *plan)
{
    JSON_EACH (json, plan->retained) {
        RetainedObject item = {0};
        shape_read(&retained_shape, &item, json);
        if (retained->count < LISTED_LIMIT && !is_listed(retained, &item))
            VECTOR_PUSH(retained, item);
        else
            shape_clear(&retained_shape, &item);
    }
}

static void add_object(Manifest *objects, const char *api_version, const char *kind,
                       const char *namespace, const char *name)
{
    VECTOR_PUSH(
        objects,
        (Object){.body = json_build(
                     "{'apiVersion': %s, 'kind': %s, 'metadata': {'namespace': %s, 'name': %s}}",
                     api_version, kind, text_or_empty(namespace), name)});
}

void retained_list_objects(const RetainedObjects *retained, Manifest *objects)
{
    VECTOR_EACH (item, retained)
        add_object(objects, item->api_version, item->kind, item->namespace, item->name);
}

typedef struct {
    const Target *target;
    const KubeResources *kinds;
    Manifest *objects;
} Search;

static bool search_kind(size_t index, void *argument, Error *err)
{
    const Search *search = argument;
    const ReleaseName *release = &search->target->release;
    const KubeResource *kind = &search->kinds->items[index];
    AUTO(char) path = kube_path(kind->api_version, kind->plural, release->namespace, NULL);
    AUTO(char) selector = text_format(LABEL_RETAINED_FROM "=%s", release->name);
    kube_path_add(&path, "labelSelector", selector);
    SCOPED(KubeList) list = {.kube = search->target->kube, .path = path, .flags = KUBE_METADATA};
    for (Json *item; (item = kube_list_next(&list));)
        add_object(search->objects, kind->api_version, kind->kind, release->namespace,
                   json_text(item, "metadata", "name"));
    return kube_lacks_right(&list.failure) || list.failure.kind == ERROR_NOT_FOUND ||
           kube_list_finish(&list, err) || error_wrap(err, "listing the retained %s", kind->plural);
}

/* An API that does not answer only leaves more behind. */
bool retained_find_objects(const Target *target, Manifest *objects, Error *err)
{
    KubeResources kinds = {0};
    discovery_list_stored(target->kube, &kinds, NULL);
    Search search = {.target = target, .kinds = &kinds, .objects = objects};
    bool found = task_each(kinds.count, TARGET_WIDTH, search_kind, &search, err);
    kube_resources_clear(&kinds);
    return found;
}

char *retained_describe(const RetainedObjects *retained)
{
    Buffer text = {0};
    for (size_t i = 0; i < retained->count && i < NAMED_LIMIT; i++) {
        const RetainedObject *item = &retained->items[i];
        bool has_namespace = !text_is_empty(item->namespace);
        buffer_printf(&text, "%s%s %s%s%s", i ? ", " : "", item->kind,
                      text_or_empty(item->namespace), has_namespace ? "/" : "", item->name);
    }
    if (retained->count > NAMED_LIMIT)
        buffer_printf(&text, " and %zu more", retained->count - NAMED_LIMIT);
    return buffer_take(&text);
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
