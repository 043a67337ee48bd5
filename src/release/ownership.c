#include "keelson/release/ownership.h"

#include "keelson/kube/write.h"
#include "keelson/release/record.h"

static const Json *annotations_of(const Json *object)
{
    return json_at(object, "metadata", "annotations");
}

bool release_owns(const Release *release, const Json *live)
{
    return json_text_is(annotations_of(live), release->name, HELM_RELEASE_NAME) &&
           json_text_is(annotations_of(live), release->namespace, HELM_RELEASE_NAMESPACE);
}

void release_mark(const Release *release, Json *object)
{
    json_set_text(json_ensure(object, "metadata", "labels"), HELM_MANAGED_BY, "Helm");
    Json *annotations = json_ensure(object, "metadata", "annotations");
    json_set_text(annotations, HELM_RELEASE_NAME, release->name);
    json_set_text(annotations, HELM_RELEASE_NAMESPACE, release->namespace);
}

static char *created_for(const Release *release)
{
    return text_format("%s/%s", release->storage_namespace, release->name);
}

bool release_created(const Release *release, const Json *live)
{
    AUTO(char) own = created_for(release);
    return json_text_is(annotations_of(live), own, ANNOTATION_CREATED_FOR);
}

void release_mark_created(const Release *release, Json *object)
{
    AUTO(char) own = created_for(release);
    json_set_text(json_ensure(object, "metadata", "annotations"), ANNOTATION_CREATED_FOR, own);
}

/* "NAMESPACE/NAME" of the release that the object's annotations name, or NULL. */
static char *holder_of(const Json *live)
{
    const Json *annotations = annotations_of(live);
    if (*json_text(annotations, HELM_RELEASE_NAME))
        return text_format("%s/%s", json_text(annotations, HELM_RELEASE_NAMESPACE),
                           json_text(annotations, HELM_RELEASE_NAME));
    const char *creator = json_text(annotations, ANNOTATION_CREATED_FOR);
    return *creator ? text_copy(creator) : NULL;
}

/* What other tools put on the objects that they manage. */
static const struct {
    const char *place;
    const char *key;
} trackers[] = {
    {"labels", "kustomize.toolkit.fluxcd.io/name"},
    {"labels", "argocd.argoproj.io/instance"},
    {"labels", "applyset.kubernetes.io/part-of"},
    {"annotations", "argocd.argoproj.io/tracking-id"},
    {"annotations", HELM_RELEASE_NAME},
    {"annotations", HELM_RELEASE_NAMESPACE},
    {"annotations", ANNOTATION_CREATED_FOR},
};

static bool has_other_owner(const Release *release, const Object *object, const Json *live)
{
    AUTO(Json) own = json_build("{'metadata': %j}", json_at(object->body, "metadata"));
    release_mark(release, own);
    release_mark_created(release, own);
    for (size_t i = 0; i < LENGTH(trackers); i++) {
        const char *mark = json_text(live, "metadata", trackers[i].place, trackers[i].key);
        if (*mark && !json_text_is(own, mark, "metadata", trackers[i].place, trackers[i].key))
            return true;
    }
    JSON_EACH (owner, json_at(live, "metadata", "ownerReferences"))
        if (json_is_true(owner, "controller") &&
            !json_find(json_at(own, "metadata", "ownerReferences"), "uid", json_text(owner, "uid")))
            return true;
    return false;
}

bool ownership_by_record(const Release *release, const Object *object, const Json *live, bool *own,
                         Error *err)
{
    *own = false;
    return has_other_owner(release, object, live) ||
           release->host->has_deployed(release->argument, object->ref, own, err);
}

/* Helm leaves no sign of the release on a hook, so for those the records have to tell. */
static bool is_own(const Release *release, const Object *object, const Json *live, bool *own,
                   Error *err)
{
    bool has_helm_owner = *json_text(annotations_of(live), HELM_RELEASE_NAME);
    *own = has_helm_owner ? release_owns(release, live) : release_created(release, live);
    if (!*own && !ownership_by_record(release, object, live, own, err))
        return false;
    AUTO(char) holder = holder_of(live);
    if (*own || holder || !json_at(annotations_of(live), HELM_HOOK))
        return true;
    return release->host->had_hook(release->argument, object->body, own, err);
}

static bool fail_as_foreign(const Json *live, const char *otherwise, Error *err)
{
    AUTO(char) holder = holder_of(live);
    AUTO(char) state = holder ? text_format("it belongs to the release %s", holder) : NULL;
    return error_set_kind(err, ERROR_CONFLICT,
                          "%s. Rename it in the values, or set spec.takeOwnership: true",
                          state ? state : otherwise);
}

bool ownership_check(const Release *release, const Object *object, const Json *live, bool *adopts,
                     Error *err)
{
    bool own = !live;
    if (live && !is_own(release, object, live, &own, err))
        return false;
    *adopts = !own;
    return own || release->take_ownership ||
           fail_as_foreign(live, "it exists, and is not this release's", err);
}

/* Hooks outlive their release. One whose records cannot be listed counts as still there. */
static bool holder_is_gone(const Release *release, const Json *live, bool *gone, Error *err)
{
    SCOPED(TextList) parts = {0};
    text_list_split(&parts, json_text(annotations_of(live), ANNOTATION_CREATED_FOR), '/');
    *gone = false;
    if (parts.count != 2 || json_at(annotations_of(live), HELM_RELEASE_NAME))
        return true;
    Release holder = {
        .kube = release->kube, .storage_namespace = parts.items[0], .name = parts.items[1]};
    SCOPED(RecordHeads) heads = {0};
    SCOPED(Error) failure = {0};
    *gone = record_list(&holder, 0, &heads, &failure) && !heads.count;
    return !failure.message || failure.kind == ERROR_FORBIDDEN || failure.kind == ERROR_INVALID ||
           error_move(err, &failure);
}

/* As in Helm, a hook replaces any other hook of its name; but not another release's custom
 * resource. */
bool ownership_check_hook(const Release *release, const Object *hook, const Json *live,
                          bool *adopts, Error *err)
{
    AUTO(char) holder = holder_of(live);
    bool is_hook = json_at(annotations_of(live), HELM_HOOK) != NULL;
    bool is_free = release_owns(release, live) || release_created(release, live) ||
                   (is_hook && (!holder || !object_is_custom(hook, release)));
    if (!is_free && is_hook && !holder_is_gone(release, live, &is_free, err))
        return false;
    *adopts = !is_free;
    return is_free || release->take_ownership ||
           fail_as_foreign(live, "an object of that name exists, and is no hook", err);
}

bool ownership_annotate(const Release *release, const Object *object, const char *annotation,
                        const char *value, Error *err)
{
    AUTO(Json) patch = json_build("{'metadata': {'annotations': {%s: %s}}}", annotation, value);
    return kube_succeeded(kube_merge_patch(release->kube, object->path, patch, KUBE_METADATA, err));
}

bool ownership_take(const Release *release, const Object *object, const Json *live, bool adopts,
                    Error *err)
{
    if (adopts && object_is_custom(object, release) &&
        !ownership_annotate(release, object, ANNOTATION_ADOPTED, "true", err))
        return false;
    return !json_at(annotations_of(live), ANNOTATION_RETAINED) ||
           ownership_annotate(release, object, ANNOTATION_RETAINED, NULL, err);
}
