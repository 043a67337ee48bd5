/* Leaving a release's templated CRDs to Helm, whatever spec.crds.policy was. */
#include "executor.h"

static bool goes_to_helm(const Json *entry)
{
    const char *manager = json_text(entry, "manager");
    return !json_at(entry, "subresource") &&
           (text_equal(manager, "keelson") || text_starts_with(manager, "helm"));
}

/* Helm's apply would remove the labels and annotations that it owns and its chart lacks. */
static void drop_own_labels(Json *fields)
{
    JSON_EACH (section, json_at(fields, "f:metadata")) {
        AUTO(Json) labels = json_copy(section);
        JSON_EACH (label, labels)
            if (text_starts_with(json_key(label), "f:" KEELSON_PREFIX) ||
                text_equal(json_key(label), FIELD_RESOURCE_POLICY))
                json_remove(section, json_key(label));
    }
}

Json *leave_make_patch(const Json *crd)
{
    AUTO(Json) entries = json_array();
    AUTO(Json) fields = json_object();
    JSON_EACH (entry, json_at(crd, "metadata", "managedFields")) {
        if (goes_to_helm(entry))
            json_merge(fields, json_at(entry, "fieldsV1"));
        else
            json_append(entries, json_copy(entry));
    }
    drop_own_labels(fields);
    static const char entry[] = "{'manager': %s, 'operation': %s, 'apiVersion': %s, "
                                "'fieldsType': 'FieldsV1', 'fieldsV1': %j}";
    json_append(entries, json_build(entry, "helm", "Apply", CRD_API_VERSION, fields));
    /* A keep annotation that nobody owns would count as an admin's. */
    AUTO(Json) keep =
        json_build("{'f:metadata': {'f:annotations': {%s: {}}}}", FIELD_RESOURCE_POLICY);
    if (crd_keep(crd) == CRD_KEEP_BY_CHART)
        json_append(entries, json_build(entry, "keelson", "Update", CRD_API_VERSION, keep));
    return json_build(
        "{'metadata': {'resourceVersion': %s, 'annotations': {%s: 'keep'}, 'managedFields': %j}}",
        json_text(crd, "metadata", "resourceVersion"), HELM_RESOURCE_POLICY, entries);
}
