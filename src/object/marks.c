#include "keelson/object/marks.h"

static const Json *annotations_of(const Json *object)
{
    return json_at(object, "metadata", "annotations");
}

bool release_owns(const ReleaseName *release, const Json *live)
{
    return json_text_is(annotations_of(live), release->name, HELM_RELEASE_NAME) &&
           json_text_is(annotations_of(live), release->namespace, HELM_RELEASE_NAMESPACE);
}

void release_mark(const ReleaseName *release, Json *object)
{
    json_set_text(json_ensure(object, "metadata", "labels"), HELM_MANAGED_BY, "Helm");
    Json *annotations = json_ensure(object, "metadata", "annotations");
    json_set_text(annotations, HELM_RELEASE_NAME, release->name);
    json_set_text(annotations, HELM_RELEASE_NAMESPACE, release->namespace);
}

static char *created_for(const ReleaseName *release)
{
    return text_format("%s/%s", release->storage_namespace, release->name);
}

bool release_created(const ReleaseName *release, const Json *live)
{
    AUTO(char) own = created_for(release);
    return json_text_is(annotations_of(live), own, ANNOTATION_CREATED_FOR);
}

void release_mark_created(const ReleaseName *release, Json *object)
{
    AUTO(char) own = created_for(release);
    json_set_text(json_ensure(object, "metadata", "annotations"), ANNOTATION_CREATED_FOR, own);
}

char *marks_read_holder(const Json *live)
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

bool marks_name_another(const ReleaseName *release, const Json *body, const Json *live)
{
    AUTO(Json) own = json_build("{'metadata': %j}", json_at(body, "metadata"));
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
