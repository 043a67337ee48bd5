/* Reads, from one live object, what the rules for deleting go by. */
#include "keelson/changes/finalizers.h"
#include "keelson/changes/verdict.h"
#include "keelson/object/field_managers.h"
#include "keelson/object/marks.h"

bool object_says_keep(const Json *object)
{
    return POLICY_KEEPS(json_text(object, "metadata", "annotations", HELM_RESOURCE_POLICY));
}

/* An entry that has lost all its fields still names the maps that held them. Those are no fields of
 * its own as long as the release has something inside them. */
static bool names_a_field(const Json *fields, const Json *releases)
{
    bool has_members = false;
    JSON_EACH (member, fields) {
        if (text_equal(json_key(member), "."))
            continue;
        has_members = true;
        if (names_a_field(member, json_at(releases, json_key(member))))
            return true;
    }
    return !has_members && !json_first(releases);
}

static bool sets_data(const Json *entry, const Json *releases)
{
    JSON_EACH (field, json_at(entry, "fieldsV1")) {
        const char *key = json_key(field);
        bool is_data = !text_equal(key, "f:metadata") && !text_equal(key, "f:status") &&
                       !text_equal(key, "f:apiVersion") && !text_equal(key, "f:kind");
        if (is_data && names_a_field(field, json_at(releases, key)))
            return true;
    }
    return false;
}

static char *find_other_manager(const Json *live, bool (*has_set)(const Json *, const Json *))
{
    const Json *entries = json_at(live, "metadata", "managedFields");
    AUTO(Json) releases = json_object();
    JSON_EACH (entry, entries)
        if (field_manager_is_releases(entry))
            json_merge(releases, json_at(entry, "fieldsV1"));
    JSON_EACH (entry, entries)
        if (!field_manager_is_releases(entry) && has_set(entry, releases))
            return text_copy(json_text(entry, "manager"));
    return NULL;
}

static char *find_editor(const Json *live)
{
    if (!json_first(json_at(live, "metadata", "managedFields")))
        return text_copy("somebody whom its managedFields do not name");
    return find_other_manager(live, sets_data);
}

/* Kubernetes fills a token's Secret with nothing that it would not give again. A key that the
 * release owns too has the chart's value. */
static bool fills_key(const Json *entry, const Json *releases)
{
    static const char *const sections[] = {"f:data", "f:binaryData", "f:stringData"};
    if (json_text_is(entry, "kube-controller-manager", "manager"))
        return false;
    for (size_t i = 0; i < LENGTH(sections); i++)
        JSON_EACH (key, json_at(entry, "fieldsV1", sections[i]))
            if (!text_equal(json_key(key), ".") && !json_at(releases, sections[i], json_key(key)))
                return true;
    return false;
}

static bool has_controllers_finalizer(const Json *metadata)
{
    JSON_EACH (finalizer, json_at(metadata, "finalizers"))
        if (!text_equal(json_as_text(finalizer), "foregroundDeletion") &&
            !text_equal(json_as_text(finalizer), "orphan"))
            return true;
    return false;
}

static const struct {
    const char *group;
    const char *kind;
    const char *binding; /* the member of its spec that is set once it is bound; or NULL */
    const char *reason;
} volumes[] = {
    {"", "PersistentVolumeClaim", "volumeName", "it is bound to a volume"},
    {"", "PersistentVolume", "claimRef", "it is bound to a claim"},
    {"snapshot.storage.k8s.io", "VolumeSnapshot", NULL, "it is a snapshot of a volume"},
    {"snapshot.storage.k8s.io", "VolumeSnapshotContent", NULL, "it is a snapshot of a volume"},
    {"groupsnapshot.storage.k8s.io", "VolumeGroupSnapshot", NULL, "it is a snapshot of volumes"},
};

bool object_may_be_volume(const ObjectRef *ref)
{
    for (size_t i = 0; i < LENGTH(volumes); i++)
        if (object_ref_is(ref, volumes[i].group, volumes[i].kind))
            return true;
    return false;
}

static const char *find_volume(const ObjectRef *ref, const Json *live)
{
    for (size_t i = 0; i < LENGTH(volumes); i++) {
        if (!object_ref_is(ref, volumes[i].group, volumes[i].kind))
            continue;
        const Json *binding = volumes[i].binding ? json_at(live, "spec", volumes[i].binding) : NULL;
        bool is_bound = !volumes[i].binding || *json_as_text(binding) || json_first(binding) ||
                        json_text_is(live, "Bound", "status", "phase");
        return is_bound ? volumes[i].reason : NULL;
    }
    return NULL;
}

bool object_is_workload(const ObjectRef *ref)
{
    return text_equal(ref->group, "apps") || text_equal(ref->group, "batch") ||
           object_ref_is(ref, "", "Pod") || object_ref_is(ref, "", "ReplicationController");
}

bool object_facts_need_body(const Object *object)
{
    const ObjectRef *ref = &object->ref;
    return object_may_be_volume(ref) || object_ref_is(ref, "apps", "StatefulSet") ||
           (object->from_predecessor && (object->is_custom || object_has_keys(ref)));
}

ObjectFacts object_facts_read(const Object *object, const Json *live)
{
    if (!live)
        return (ObjectFacts){.absent = true};
    const ObjectRef *ref = &object->ref;
    const Json *metadata = json_at(live, "metadata");
    const Json *retained = json_at(metadata, "annotations", ANNOTATION_RETAINED);
    return (ObjectFacts){
        .terminating = json_at(metadata, "deletionTimestamp") != NULL,
        .kept = object_says_keep(live),
        .is_custom = object->is_custom,
        .is_namespace = object_ref_is(ref, "", "Namespace"),
        .is_workload = object_is_workload(ref),
        .is_referable = object_has_keys(ref) || object_ref_is(ref, "", "PersistentVolumeClaim"),
        .deletes_its_claims = object_ref_is(ref, "apps", "StatefulSet") &&
                              json_text_is(live, "Delete", "spec",
                                           "persistentVolumeClaimRetentionPolicy", "whenDeleted"),
        .adopted = json_at(metadata, "annotations", ANNOTATION_ADOPTED) != NULL,
        .has_owners = json_first(json_at(metadata, "ownerReferences")) != NULL,
        .has_finalizer = has_controllers_finalizer(metadata),
        .only_tidies = finalizer_only_tidies(ref),
        .volume = find_volume(ref, live),
        .retained = retained ? text_copy(json_as_text(retained)) : NULL,
        .editor = object->is_custom ? find_editor(live) : NULL,
        .filler = object_has_keys(ref) ? find_other_manager(live, fills_key) : NULL,
    };
}

void object_facts_clear(ObjectFacts *facts)
{
    free(facts->retained);
    free(facts->editor);
    free(facts->filler);
    *facts = (ObjectFacts){0};
}
