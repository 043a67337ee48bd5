/* Reads, from one live object, what the rules for deleting go by. */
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

static char *find_editor(const Json *live)
{
    const Json *entries = json_at(live, "metadata", "managedFields");
    if (!json_first(entries))
        return text_copy("somebody whom its managedFields do not name");
    AUTO(Json) releases = json_object();
    JSON_EACH (entry, entries)
        if (field_manager_is_releases(entry))
            json_merge(releases, json_at(entry, "fieldsV1"));
    JSON_EACH (entry, entries)
        if (!field_manager_is_releases(entry) && sets_data(entry, releases))
            return text_copy(json_text(entry, "manager"));
    return NULL;
}

bool object_facts_need_body(const Object *object)
{
    return object_ref_is(&object->ref, "", "PersistentVolumeClaim");
}

ObjectFacts object_facts_read(const Object *object, const Json *live)
{
    if (!live)
        return (ObjectFacts){.absent = true};
    const Json *metadata = json_at(live, "metadata");
    const Json *retained = json_at(metadata, "annotations", ANNOTATION_RETAINED);
    return (ObjectFacts){
        .terminating = json_at(metadata, "deletionTimestamp") != NULL,
        .kept = object_says_keep(live),
        .is_custom = object->is_custom,
        .is_namespace = object_ref_is(&object->ref, "", "Namespace"),
        .is_bound_claim = object_ref_is(&object->ref, "", "PersistentVolumeClaim") &&
                          (*json_text(live, "spec", "volumeName") ||
                           json_text_is(live, "Bound", "status", "phase")),
        .adopted = json_at(metadata, "annotations", ANNOTATION_ADOPTED) != NULL,
        .has_finalizer = json_first(json_at(metadata, "finalizers")) != NULL,
        .retained = retained ? text_copy(json_as_text(retained)) : NULL,
        .editor = object->is_custom ? find_editor(live) : NULL,
    };
}

void object_facts_clear(ObjectFacts *facts)
{
    free(facts->retained);
    free(facts->editor);
    *facts = (ObjectFacts){0};
}
