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

static void hide(const SecretTexts *secrets, char **name)
{
    AUTO(char) whole = *name;
    *name = whole ? secret_texts_hide_in_field(secrets, whole) : NULL;
}

void retained_note(RetainedObjects *retained, const SecretTexts *secrets, const Plan *plan)
{
    JSON_EACH (json, plan->retained) {
        RetainedObject item = {0};
        shape_read(&retained_shape, &item, json);
        hide(secrets, &item.namespace);
        hide(secrets, &item.name);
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

static bool is_masked(const RetainedObject *item)
{
    return strstr(text_or_empty(item->name), SECRET_MASK) ||
           strstr(text_or_empty(item->namespace), SECRET_MASK);
}

/* Adds the retained objects of the release that a masked item may stand for. */
static bool find_masked(const Target *target, const RetainedObject *item, Manifest *objects,
                        Error *err)
{
    const char *namespace = text_or_empty(item->namespace);
    SCOPED(KubeResource) kind = {0};
    if (!discovery_find_any_version(target->kube, text_or_empty(item->api_version),
                                    text_or_empty(item->kind), &kind, err))
        return false;
    AUTO(char) path = kube_path(kind.api_version, kind.plural,
                                strstr(namespace, SECRET_MASK) ? NULL : namespace, NULL);
    AUTO(char) selector = text_format(LABEL_RETAINED_FROM "=%s", target->release.name);
    kube_path_add(&path, "labelSelector", selector);
    SCOPED(KubeList) list = {.kube = target->kube, .path = path, .flags = KUBE_METADATA};
    for (Json *live; (live = kube_list_next(&list));) {
        const char *its_namespace = json_text(live, "metadata", "namespace");
        const char *name = json_text(live, "metadata", "name");
        if (secret_mask_fits(namespace, its_namespace) && secret_mask_fits(item->name, name))
            add_object(objects, kind.api_version, kind.kind, its_namespace, name);
    }
    return kube_list_finish(&list, err);
}

bool retained_list_objects(const Target *target, const RetainedObjects *retained, Manifest *objects,
                           Error *err)
{
    VECTOR_EACH (item, retained) {
        SCOPED(Error) failure = {0};
        if (!is_masked(item))
            add_object(objects, item->api_version, item->kind, item->namespace, item->name);
        else if (!find_masked(target, item, objects, &failure) && error_may_pass(&failure))
            return error_move(err, &failure) || error_wrap(err, "listing the retained objects");
    }
    return true;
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
    bool found = task_each(kinds.count, target_list_width(target), search_kind, &search, err);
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
static bool is_still_retained(RetainedObject *item, const Target *target)
{
    Kube *kube = target->kube;
    SCOPED(KubeResource) kind = {0};
    SCOPED(Error) failure = {0};
    SCOPED(Manifest) found = {0};
    if (!discovery_find_any_version(kube, text_or_empty(item->api_version),
                                    text_or_empty(item->kind), &kind, &failure))
        return failure.kind != ERROR_NOT_FOUND;
    text_replace(&item->api_version, kind.api_version);
    if (is_masked(item))
        return !find_masked(target, item, &found, NULL) || found.count;
    AUTO(char) path = kube_path(kind.api_version, kind.plural, item->namespace, item->name);
    AUTO(Json) live = NULL;
    return !kube_find(kube, path, KUBE_METADATA, &live, NULL) ||
           json_at(live, "metadata", "annotations", ANNOTATION_RETAINED);
}

void retained_refresh(RetainedObjects *retained, const Target *target)
{
    for (size_t i = retained->count; i-- > 0;) {
        RetainedObject *item = &retained->items[i];
        if (is_still_retained(item, target))
            continue;
        shape_clear(&retained_shape, item);
        VECTOR_REMOVE(retained, item);
    }
}
