#include "keelson/changes/ownership.h"

Ownership ownership_read(const ReleaseName *release, const Object *object, const Json *live)
{
    const Json *annotations = json_at(live, "metadata", "annotations");
    return (Ownership){
        .is_marked = release_owns(release, live),
        .is_created = release_created(release, live),
        .is_retained = json_at(annotations, ANNOTATION_RETAINED) != NULL,
        .has_helm_owner = *json_text(annotations, HELM_RELEASE_NAME),
        .is_hook = json_at(annotations, HELM_HOOK) != NULL,
        .is_written_by_helm =
            json_find(json_at(live, "metadata", "managedFields"), "manager", "helm") != NULL,
        .has_other_owner = marks_name_another(release, object->body, live),
        .holder = marks_read_holder(live),
    };
}

void ownership_clear(Ownership *ownership)
{
    free(ownership->holder);
    *ownership = (Ownership){0};
}

bool ownership_needs_deployed(const Ownership *ownership)
{
    return !ownership->is_marked && !ownership->has_other_owner;
}

/* Helm leaves no sign of the release on a hook, and no sign of a hook on the items of a List. */
bool ownership_needs_hooks(const Ownership *ownership)
{
    return !ownership->holder && (ownership->is_hook || ownership->is_written_by_helm);
}

/* Hooks outlive their release. */
bool ownership_needs_holder(const Ownership *ownership)
{
    return ownership->is_hook && ownership->holder && !ownership->has_helm_owner &&
           !ownership->is_created;
}

bool ownership_lets_delete(const Ownership *ownership)
{
    bool was_spared = ownership->is_created && ownership->is_retained && !ownership->has_helm_owner;
    return ownership->is_marked || ownership->is_deployed || was_spared;
}

bool ownership_lets_apply(const Ownership *ownership)
{
    if (ownership_lets_delete(ownership))
        return true;
    if (ownership->holder)
        return ownership->is_created && !ownership->has_helm_owner;
    return ownership->is_hook && ownership->was_hook;
}

/* As in Helm, a hook replaces any other hook of its name; but not another release's custom
 * resource. */
bool ownership_lets_hook(const Ownership *ownership, bool is_custom)
{
    if (ownership->is_marked || ownership->is_created)
        return true;
    if (ownership->is_hook)
        return !is_custom || !ownership->holder || ownership->holder_is_gone;
    return !is_custom && ownership->was_hook;
}

bool ownership_refuse(const Ownership *ownership, const char *otherwise, Error *err)
{
    AUTO(char) held =
        ownership->holder ? text_format("it belongs to the release %s", ownership->holder) : NULL;
    return error_set_kind(err, ERROR_CONFLICT,
                          "%s. Rename it in the values, or set spec.takeOwnership: true",
                          held ? held : otherwise);
}
