#include "crds/save.h"

#include "keelson/kube/list.h"

static bool fail(const Json *crd, Error *err)
{
    return error_wrap(err, "no snapshot of CRD %s could be taken, so it stays as it is",
                      crd_name(crd));
}

bool crds_save_all(Reconcile *r, const Json *crd, Error *err)
{
    uint64_t saved_up_to = 0;
    if (!snapshot_listed_at(&r->target, crd_name(crd), &saved_up_to, err))
        return fail(crd, err);
    AUTO(char) path = crd_objects_path(crd, crd_readable_version(crd));
    AUTO(Snapshot) snapshot = NULL;
    SCOPED(KubeList) list = {.kube = r->target.kube, .path = path};
    for (Json *object; (object = kube_list_next(&list));) {
        if (strtoull(json_text(object, "metadata", "resourceVersion"), NULL, 10) <= saved_up_to)
            continue;
        SnapshotHeader header = {.cause = SNAPSHOT_OF_CRD,
                                 .crd = crd,
                                 .listed_at = json_text(list.page, "metadata", "resourceVersion")};
        if (!snapshot)
            snapshot = snapshot_begin(&r->target, &header, err);
        if (!snapshot || !snapshot_add(snapshot, object, err))
            return fail(crd, err);
    }
    if (!kube_list_finish(&list, err))
        return fail(crd, err);
    return !snapshot || snapshot_finish(snapshot, err) || fail(crd, err);
}
