#include "crds/leave.h"

#include "keelson/crd/ownership_labels.h"
#include "keelson/kube/write.h"
#include "keelson/release/ownership.h"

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

static Json *make_patch(const Json *crd)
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

static bool leave(const Release *target, const char *name, Error *err)
{
    AUTO(char) path = crd_path(name);
    AUTO(Json) crd = NULL;
    if (!kube_find(target->kube, path, KUBE_METADATA, &crd, err))
        return false;
    if (!release_owns(target, crd))
        return true;
    AUTO(Json) patch = make_patch(crd);
    return kube_succeeded(kube_merge_patch(target->kube, path, patch, KUBE_METADATA, err));
}

bool crds_leave_to_helm(const Cluster *cluster, const Release *target, Reporter *reporter,
                        Error *err)
{
    AUTO(char) release = text_format("%s/%s", target->namespace, target->name);
    SCOPED(TextList) names = {0};
    reconcile_list_own_crds(cluster, reporter, &names);
    VECTOR_EACH (crd, &cluster->crds)
        if (text_equal(crd->helm_release, release))
            text_list_add_once(&names, crd->name);
    VECTOR_EACH (name, &names)
        if (!leave(target, *name, err))
            return error_wrap(err, "leaving CRD %s to Helm, whose rollback could delete it", *name);
    return true;
}
