#include "keelson/object/immutable.h"

#include "keelson/object/ref.h"

#define RBAC "rbac.authorization.k8s.io"

/* In place of a default: the server fills the field in, so its absence says nothing. */
#define FILLED_IN "*"

static const struct {
    const char *group;
    const char *kind;
    const char *path;
    const char *usual; /* the text that it has by default, or NULL */
} fields[] = {
    {"apps", "Deployment", "spec.selector", NULL},
    {"apps", "DaemonSet", "spec.selector", NULL},
    {"apps", "ReplicaSet", "spec.selector", NULL},
    {"apps", "StatefulSet", "spec.selector", NULL},
    {"apps", "StatefulSet", "spec.serviceName", ""},
    {"apps", "StatefulSet", "spec.podManagementPolicy", "OrderedReady"},
    {"apps", "StatefulSet", "spec.volumeClaimTemplates", NULL},
    {"batch", "Job", "spec.template", NULL},
    {"batch", "Job", "spec.completionMode", "NonIndexed"},
    {"", "Secret", "type", "Opaque"},
    {"", "PersistentVolumeClaim", "spec.accessModes", NULL},
    {"", "PersistentVolumeClaim", "spec.storageClassName", FILLED_IN},
    {"", "PersistentVolumeClaim", "spec.volumeName", FILLED_IN},
    {"", "PersistentVolumeClaim", "spec.volumeMode", "Filesystem"},
    {"", "PersistentVolumeClaim", "spec.selector", NULL},
    {RBAC, "RoleBinding", "roleRef.kind", NULL},
    {RBAC, "RoleBinding", "roleRef.name", NULL},
    {RBAC, "ClusterRoleBinding", "roleRef.name", NULL},
    {"storage.k8s.io", "StorageClass", "provisioner", NULL},
    {"storage.k8s.io", "StorageClass", "parameters", NULL},
    {"storage.k8s.io", "StorageClass", "reclaimPolicy", "Delete"},
    {"storage.k8s.io", "StorageClass", "volumeBindingMode", "Immediate"},
    {"scheduling.k8s.io", "PriorityClass", "value", NULL},
    {"networking.k8s.io", "IngressClass", "spec.controller", NULL},
};

/* A copy without what a chart may write or leave out to the same effect. */
static Json *essence_at(const Json *object, const char *path, const char *usual)
{
    SCOPED(TextList) keys = {0};
    text_list_split(&keys, path, '.');
    VECTOR_EACH (key, &keys)
        object = json_at(object, *key);
    if (json_type(object) == JSON_OBJECT && !json_first(object))
        object = NULL;
    if (!object || (usual && *usual && json_type(object) == JSON_STRING && !*json_as_text(object)))
        return usual && !text_equal(usual, FILLED_IN) ? json_string(usual) : NULL;
    Json *essence = json_copy(object);
    JSON_EACH (claim, text_ends_with(path, "Templates") ? essence : NULL) {
        json_remove(claim, "apiVersion");
        json_remove(claim, "kind");
        json_remove(claim, "status");
        if (json_text_is(claim, "Filesystem", "spec", "volumeMode"))
            json_remove(json_at(claim, "spec"), "volumeMode");
    }
    return essence;
}

static bool differs(const Json *before, const Json *after, const char *path, const char *usual)
{
    AUTO(Json) old = essence_at(before, path, usual);
    AUTO(Json) new = essence_at(after, path, usual);
    return !json_equal(old, new) && (!text_equal(usual, FILLED_IN) || (old && new));
}

static bool is_headless(const Json *service)
{
    return json_text_is(service, "None", "spec", "clusterIP");
}

char *immutable_list_changed(const Json *before, const Json *after)
{
    SCOPED(TextList) changed = {0};
    for (size_t i = 0; i < LENGTH(fields); i++)
        if (json_text_is(before, fields[i].kind, "kind") &&
            object_is(before, fields[i].group, fields[i].kind) &&
            differs(before, after, fields[i].path, fields[i].usual))
            text_list_add(&changed, fields[i].path);
    if (object_is(before, "", "Service") && !json_text_is(before, "ExternalName", "spec", "type") &&
        ((is_headless(after) && !is_headless(before)) ||
         (*json_text(before, "spec", "clusterIP") && *json_text(after, "spec", "clusterIP") &&
          differs(before, after, "spec.clusterIP", NULL))))
        text_list_add(&changed, "spec.clusterIP");
    if (json_is_true(before, "immutable") &&
        (object_is(before, "", "Secret") || object_is(before, "", "ConfigMap")) &&
        (differs(before, after, "data", NULL) || differs(before, after, "binaryData", NULL)))
        text_list_add(&changed, "data");
    return text_list_join(&changed, ", ");
}

bool immutable_is_filled_in(const Json *object, const char *path)
{
    for (size_t i = 0; i < LENGTH(fields); i++)
        if (text_equal(fields[i].usual, FILLED_IN) && text_equal(fields[i].path, path) &&
            object_is(object, fields[i].group, fields[i].kind))
            return true;
    return false;
}
