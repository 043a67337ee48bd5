#include "keelson/kube/overlay.h"

#include "keelson/object/ref.h"
#include "overlay_state.h"

static const struct {
    const char *before;
    const char *after;
} gap_words[GAP_COUNT] = {
    [GAP_NO_RIGHT] = {"You may not dry-run writes to ",
                      ", so it was not tried whether the API server accepts them, and a diff "
                      "is an estimate"},
    [GAP_DEPENDS_ON_CHANGE] = {"No dry run could be tried for the objects of ",
                               " that depend on other parts of this change"},
    [GAP_NOT_SERVED_YET] = {"The objects of ",
                            " could not be checked at a version that is not served yet"},
    [GAP_NO_IMPERSONATION] = {"You may not impersonate ",
                              ", so its rights could not be tried, and yours were used"},
    [GAP_RIGHTS_TO_COME] = {"This change gives rights to ",
                            " that could not be tried, so yours were used in their place"},
};

bool overlay_begin(Kube *kube, Error *err)
{
    if (kube->connection->overlay)
        return true;
    if (!discovery_refresh(kube, err))
        return false;
    kube->connection->overlay = NEW(Overlay);
    return true;
}

void overlay_free(Overlay *overlay)
{
    if (!overlay)
        return;
    Announced *announced = overlay->objects;
    HASH_CLEAR(hh, overlay->objects);
    while (announced) {
        Announced *next = announced->hh.next;
        free(announced->path);
        json_free(announced->object);
        free(announced);
        announced = next;
    }
    VECTOR_EACH (api, &overlay->apis) {
        free(api->name);
        free(api->live_version);
    }
    free(overlay->apis.items);
    text_set_clear(&overlay->bound_users);
    text_set_clear(&overlay->open_accounts);
    text_set_clear(&overlay->closed_accounts);
    for (Gap gap = 0; gap < GAP_COUNT; gap++)
        text_list_clear(&overlay->gaps[gap]);
    free(overlay);
}

Announced *overlay_find(const Overlay *overlay, const char *path)
{
    Announced *announced = NULL;
    HASH_FIND_STR(overlay->objects, path, announced);
    return announced;
}

AnnouncedApi *overlay_find_api(const Overlay *overlay, const char *crd)
{
    VECTOR_EACH (api, &overlay->apis)
        if (text_equal(api->name, crd))
            return api;
    return NULL;
}

static void note_subjects(Overlay *overlay, const Json *binding)
{
    JSON_EACH (subject, json_at(binding, "subjects")) {
        const char *namespace = json_text(subject, "namespace");
        AUTO(char) user =
            text_format("system:serviceaccount:%s:%s",
                        *namespace ? namespace : json_text(binding, "metadata", "namespace"),
                        json_text(subject, "name"));
        if (json_text_is(subject, "ServiceAccount", "kind"))
            text_set_add(&overlay->bound_users, user);
    }
}

void overlay_announce(Kube *kube, const char *path, Json *object)
{
    if (kube->connection->files) {
        files_announce(kube, path, object);
        return;
    }
    Overlay *overlay = kube->connection->overlay;
    Announced *announced = overlay_find(overlay, path);
    if (!announced) {
        announced = NEW(Announced);
        announced->path = text_copy(path);
        HASH_ADD_KEYPTR(hh, overlay->objects, announced->path, strlen(path), announced);
    }
    json_free(announced->object);
    announced->object = object;
    if (text_ends_with(json_text(object, "kind"), "RoleBinding"))
        note_subjects(overlay, object);
}

void overlay_announce_apis(Kube *kube, const Json *crd, bool deleted, const char *live_version)
{
    Overlay *overlay = kube->connection->overlay;
    const char *name = json_text(crd, "metadata", "name");
    if (!overlay_find_api(overlay, name))
        VECTOR_PUSH(&overlay->apis, (AnnouncedApi){.name = text_copy(name),
                                                   .live_version = text_copy(live_version)});

    const Json *spec = json_at(crd, "spec");
    DiscoveryRoot *groups = &kube->connection->roots[1];
    for (size_t i = groups->resources.count; i-- > 0;) {
        KubeResource *row = &groups->resources.items[i];
        AUTO(char) group = api_group_of(row->api_version);
        if (!row->plural || !json_text_is(spec, group, "group") ||
            (!json_text_is(spec, row->kind, "names", "kind") &&
             !json_text_is(spec, row->plural, "names", "plural")))
            continue;
        kube_resource_clear(row);
        VECTOR_REMOVE(&groups->resources, row);
    }
    JSON_EACH (version, deleted ? NULL : json_at(spec, "versions")) {
        if (!json_is_true(version, "served"))
            continue;
        VECTOR_PUSH(&groups->resources,
                    (KubeResource){.api_version = text_format("%s/%s", json_text(spec, "group"),
                                                              json_text(version, "name")),
                                   .kind = text_copy(json_text(spec, "names", "kind")),
                                   .plural = text_copy(json_text(spec, "names", "plural")),
                                   .namespaced = json_text_is(spec, "Namespaced", "scope"),
                                   .is_deletable = kube->connection->files != NULL});
    }
}

void overlay_take_gaps(Kube *kube, TextList *notes)
{
    Overlay *overlay = kube->connection->overlay;
    overlay->caller_was_refused = false;
    for (Gap gap = 0; gap < GAP_COUNT; gap++) {
        SCOPED(TextList) things = TAKE(overlay->gaps[gap]);
        text_list_sort(&things);
        AUTO(char) list = text_list_join(&things, ", ");
        if (things.count)
            VECTOR_PUSH(notes,
                        text_format("%s%s%s", gap_words[gap].before, list, gap_words[gap].after));
    }
}

bool overlay_caller_was_refused(const Kube *kube)
{
    return kube->connection->overlay->caller_was_refused;
}
