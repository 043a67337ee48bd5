/* The writes that make an existing object the release's. Each holds only for the resourceVersion
 * that it was decided on. */
#include "executor.h"
#include "keelson/cluster/look.h"
#include "keelson/kube/write.h"
#include "keelson/object/field_managers.h"

static Json *patch_entries(const Target *target, const Object *object, const Json *live,
                           const Json *entries, KubeFlags flags, Error *err)
{
    AUTO(Json) patch = json_build("{'metadata': {'resourceVersion': %s, 'managedFields': %j}}",
                                  json_text(live, "metadata", "resourceVersion"), entries);
    return kube_merge_patch(target->kube, object->path, patch, flags, err);
}

/* The server forgets all owners if the object does not fit an API version that one of them names.
 */
static Json *write_entries(const Target *target, const Object *object, const Json *live,
                           Json *entries, Error *err)
{
    const char *api_version = json_text(live, "apiVersion");
    bool has_other_version = false;
    JSON_EACH (entry, entries)
        has_other_version |= !json_text_is(entry, api_version, "apiVersion");
    AUTO(Json) tried =
        has_other_version ? patch_entries(target, object, live, entries, KUBE_DRY_RUN, NULL) : NULL;
    if (tried &&
        (!json_at(tried, "metadata", "managedFields") || field_managers_are_unsettled(tried)))
        field_managers_rename_versions(entries, api_version);
    return patch_entries(target, object, live, entries, 0, err);
}

static bool replace_live(Json **live, Json *written)
{
    if (!written)
        return false;
    json_free(*live);
    *live = written;
    return true;
}

bool ownership_take_fields(const Target *target, const Object *object, Json **live, Error *err)
{
    AUTO(Json) entries = NULL;
    if (!look_at_managers(target, object, *live, &entries, err))
        return false;
    return !entries || replace_live(live, write_entries(target, object, *live, entries, err));
}

bool ownership_take(const Target *target, const Step *step, Json **live, Error *err)
{
    const Json *metadata = json_at(*live, "metadata");
    AUTO(Json) annotations = json_object();
    if (step->adopts && step->object->is_custom)
        json_set_text(annotations, ANNOTATION_ADOPTED, "true");
    if (json_at(metadata, "annotations", ANNOTATION_RETAINED))
        json_set(annotations, ANNOTATION_RETAINED, json_string(NULL));
    if (!json_first(annotations))
        return true;
    AUTO(Json) patch = json_build("{'metadata': {'resourceVersion': %s, 'annotations': %j}}",
                                  json_text(metadata, "resourceVersion"), annotations);
    if (json_at(metadata, "labels", LABEL_RETAINED_FROM))
        json_set(json_ensure(patch, "metadata", "labels"), LABEL_RETAINED_FROM, json_string(NULL));
    return replace_live(live, kube_merge_patch(target->kube, step->object->path, patch, 0, err));
}
