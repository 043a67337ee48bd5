/* Marks what stays. The mark is what protects it from then on. */
#include "executor.h"
#include "keelson/kube/write.h"

enum {
    REASON_LIMIT = 300
};

/* Holds only for the version that was seen, and lets the sighting's hold for the next write. */
static bool patch_seen(const Target *target, const Object *object, Sighting *sighting, Json *patch,
                       Error *err)
{
    Json *identity = json_at(sighting->identity, "metadata");
    json_set_text(json_ensure(patch, "metadata"), "resourceVersion",
                  json_text(identity, "resourceVersion"));
    AUTO(Json) patched = kube_merge_patch(target->kube, object->path, patch, KUBE_METADATA, err);
    if (patched)
        json_set_text(identity, "resourceVersion",
                      json_text(patched, "metadata", "resourceVersion"));
    return patched != NULL;
}

static bool mark(const Target *target, const Step *step, Sighting *sighting, const char *reason,
                 Error *err)
{
    AUTO(Json) patch =
        json_build("{'metadata': {'labels': {%s: %s}, 'annotations': {%s: %s}}}",
                   LABEL_RETAINED_FROM, target->release.name, ANNOTATION_RETAINED, reason);
    if (step->detaches)
        json_set(json_at(patch, "metadata"), "ownerReferences", json_string(NULL));
    if (!sighting->ownership.holder)
        release_mark_created(&target->release, patch);
    if (!patch_seen(target, step->object, sighting, patch, err))
        return false;
    text_replace(&sighting->facts.retained, reason);
    sighting->facts.has_owners &= !step->detaches;

    AUTO(char) title = object_title(step->object->body);
    AUTO(char) command = object_delete_command(step->object, cluster_is_abroad(target->cluster));
    target_event(target, EVENT_WARNING, sighting->facts.is_namespace ? "NamespaceKept" : "Retained",
                 "%s stays: %s. To delete it, run: %s", title, reason, command);
    return true;
}

bool retain_run(Plan *plan, const Step *step, Error *err)
{
    const Object *object = step->object;
    Sighting *sighting = plan_sighting(plan, step);
    AUTO(char) reason = text_printable(step->reason, REASON_LIMIT);
    bool is_marked = sighting->facts.retained && !(step->detaches && sighting->facts.has_owners);
    if (!is_marked && !mark(plan->target, step, sighting, reason, err))
        return false;
    if (!plan->retained)
        plan->retained = json_array();
    json_append(
        plan->retained,
        json_build("{'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s, 'reason': %s}",
                   json_text(object->body, "apiVersion"), object->ref.kind, object->ref.namespace,
                   object->ref.name, reason));
    return true;
}

bool retain_claims_of(Plan *plan, const Step *step, Error *err)
{
    Sighting *sighting = plan_sighting(plan, step);
    AUTO(Json) patch = json_build("{'spec': {'persistentVolumeClaimRetentionPolicy': "
                                  "{'whenDeleted': 'Retain', 'whenScaled': 'Retain'}}}");
    if (!patch_seen(plan->target, step->object, sighting, patch, err))
        return false;
    sighting->facts.deletes_its_claims = false;
    return true;
}
