#include "rewrite.h"

#include "executor.h"
#include "keelson/cluster/locate.h"
#include "keelson/cluster/look.h"
#include "keelson/kube/failure.h"
#include "keelson/object/field_managers.h"
#include "keelson/object/field_path.h"
#include "rewrite_steps.h"

void rewrite_clear(Rewrite *rewrite)
{
    kube_remarks_clear(&rewrite->remarks);
}

static void leave_to_allocator(Json *spec)
{
    static const char *const members[] = {"clusterIP", "clusterIPs", "healthCheckNodePort"};
    for (size_t i = 0; i < LENGTH(members); i++)
        json_remove(spec, members[i]);
    JSON_EACH (port, json_at(spec, "ports"))
        json_remove(port, "nodePort");
}

/* The server validates and admits an object before it finds that the name is taken. But before
 * that it allocates a Service's ports and address, which its namesake may hold. */
bool rewrite_is_valid_as_new(const Target *target, const Object *object, const Json *body,
                             TextList *dropped, Error *err)
{
    AUTO(char) collection = object_collection(object, target, err);
    if (!collection)
        return false;
    KubeFlags flags = KUBE_AS_HELM | KUBE_DRY_RUN;
    SCOPED(Error) failure = {0};
    SCOPED(KubeRemarks) remarks = {0};
    KubeWrite write = {
        .verb = KUBE_CREATE, .path = collection, .body = body, .flags = flags, .remarks = &remarks};
    json_free(kube_write(target->kube, &write, &failure));
    VECTOR_EACH (path, &remarks.unknown_fields)
        if (dropped)
            text_list_add_once(dropped, *path);
    if (failure.cause == CAUSE_ALLOCATED) {
        AUTO(Json) unallocated = json_copy(body);
        leave_to_allocator(json_at(unallocated, "spec"));
        error_clear(&failure);
        json_free(kube_create(target->kube, collection, unallocated, flags, &failure));
    }
    return !failure.message || failure.kind == ERROR_CONFLICT || error_move(err, &failure);
}

/* A patch, since a release that applies need not have the right to update. */
static Json *patch_to(const Json *target, const Json *live)
{
    Json *operations = json_array();
    JSON_EACH (member, target) {
        AUTO(char) pointer = text_format("/%s", json_key(member));
        if (!strpbrk(json_key(member), "/~"))
            json_append(operations,
                        json_build("{'op': 'add', 'path': %s, 'value': %j}", pointer, member));
    }
    JSON_EACH (member, live) {
        AUTO(char) pointer = text_format("/%s", json_key(member));
        if (!json_at(target, json_key(member)))
            json_append(operations, json_build("{'op': 'remove', 'path': %s}", pointer));
    }
    return operations;
}

Json *rewrite_send(Rewrite *rewrite, const LocalMerge *merge, KubeFlags flags, Error *err)
{
    AUTO(Json) target = merge ? local_merge_result(merge) : NULL;
    AUTO(Json) operations = merge ? patch_to(target, rewrite->live) : NULL;
    AUTO(char) collection = object_collection(rewrite->object, rewrite->target, err);
    if (!collection)
        return NULL;
    KubeWrite write = {
        .verb = merge ? KUBE_JSON_PATCH : KUBE_CREATE,
        .path = merge ? rewrite->object->path : collection,
        .body = merge ? operations : rewrite->body,
        .flags = flags | KUBE_AS_HELM,
        .remarks = &rewrite->remarks,
    };
    kube_remarks_clear(&rewrite->remarks);
    return kube_write(rewrite->target->kube, &write, err);
}

/* The server goes by a CRD's old schema for a moment after the CRD has changed. */
static bool check_dropped_fields(const Rewrite *rewrite, Error *err)
{
    const Target *target = rewrite->target;
    AUTO(Json) schema = NULL;
    if (!rewrite->remarks.unknown_fields.count || !rewrite->object->is_custom)
        return true;
    if (!target_read_schema(target, rewrite->object, &schema, err))
        return false;
    VECTOR_EACH (path, &rewrite->remarks.unknown_fields)
        if (schema_keeps(schema, rewrite->body, *path))
            return kube_fail(err, (KubeFailure){ERROR_UNAVAILABLE, CAUSE_NOT_SERVED},
                             "its CRD declares %s, which is not served yet", *path);
    return true;
}

bool rewrite_try(Rewrite *rewrite, const LocalMerge *merge, bool *passes, Error *err)
{
    SCOPED(Error) failure = {0};
    *passes =
        kube_succeeded(rewrite_send(rewrite, merge, KUBE_DRY_RUN | KUBE_METADATA, &failure)) ||
        failure.cause == CAUSE_NO_DRY_RUN;
    return *passes || failure.cause == CAUSE_VALIDATION || error_move(err, &failure);
}

/* A custom resource is tried first, so that no field of it is dropped too early. */
static Json *write_checked(Rewrite *rewrite, LocalMerge *merge, Error *err)
{
    bool passes = false;
    if (!(rewrite->flags & KUBE_DRY_RUN) && rewrite->object->is_custom &&
        !(rewrite_try(rewrite, merge, &passes, err) && check_dropped_fields(rewrite, err)))
        return NULL;
    SCOPED(Error) failure = {0};
    AUTO(Json) written = rewrite_send(rewrite, merge, rewrite->flags, &failure);
    if (!written && merge && failure.cause == CAUSE_VALIDATION)
        written = rewrite_repair(rewrite, merge, &failure, err);
    else if (!written)
        error_move(err, &failure);
    return written && check_dropped_fields(rewrite, err) ? TAKE(written) : NULL;
}

/* The server forgets all owners when it cannot compare the object with its earlier self. */
static bool restore_owners(const Rewrite *rewrite, Json *entries, Json **written, Error *err)
{
    if (rewrite->flags & KUBE_DRY_RUN || !entries || json_at(*written, "metadata", "managedFields"))
        return true;
    field_managers_rename_versions(entries, json_text(rewrite->body, "apiVersion"));
    AUTO(Json) patch = json_build("{'metadata': {'managedFields': %j}}", entries);
    json_free(*written);
    *written = kube_merge_patch(rewrite->target->kube, rewrite->object->path, patch, 0, err);
    return *written != NULL;
}

/* It holds only for the resourceVersion that it was worked out from. */
static Json *update(Rewrite *rewrite, Error *err)
{
    AUTO(Json) entries = NULL;
    if (!look_at_managers(rewrite->target, rewrite->object, rewrite->live, &entries, err))
        return NULL;
    if (!entries)
        entries = json_copy(json_at(rewrite->live, "metadata", "managedFields"));
    if (rewrite->renames_versions)
        field_managers_rename_versions(entries, json_text(rewrite->body, "apiVersion"));
    SCOPED(LocalMerge) merge = local_merge_make(rewrite->body, rewrite->live, entries);
    AUTO(Json) written = write_checked(rewrite, &merge, err);
    return written && restore_owners(rewrite, entries, &written, err) ? TAKE(written) : NULL;
}

Json *rewrite_run(Rewrite *rewrite, Error *err)
{
    AUTO(Json) written = rewrite->live ? update(rewrite, err) : write_checked(rewrite, NULL, err);
    bool is_settled =
        written && (rewrite->flags & KUBE_DRY_RUN ||
                    ownership_take_fields(rewrite->target, rewrite->object, &written, err));
    return is_settled ? TAKE(written) : NULL;
}
