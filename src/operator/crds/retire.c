#include "crds/retire.h"

#include "crds/observe.h"
#include "crds/phase.h"
#include "crds/snapshot.h"
#include "keelson/crd/marks.h"
#include "keelson/kube/list.h"
#include "keelson/release/removal.h"
#include "reconcile/rights.h"

enum {
    ATTEMPTS = 4
};

typedef struct {
    Reconcile *r;
    OnDelete policy;
    bool dropped; /* by an upgrade; else the release is being deleted */
    SnapshotId snapshot;
    TextList deleted;
} Retirement;

static void retirement_clear(Retirement *retirement)
{
    text_list_clear(&retirement->deleted);
}
DEFINE_SCOPED(Retirement, retirement_clear)

bool crds_reason_to_keep(Reconcile *r, const Json *crd, OnDelete policy, char **reason, Error *err)
{
    AUTO(char) user = NULL;
    CrdKeep keep = crd_keep(crd);
    if (policy == ON_DELETE_KEEP || r->spec->crds.policy == CRD_POLICY_SKIP)
        *reason = text_copy("spec.crds does not ask to delete it");
    else if (keep == CRD_KEEP_BY_ADMIN || (keep == CRD_KEEP_BY_CHART && policy != ON_DELETE_DELETE))
        *reason = text_copy("it has " HELM_RESOURCE_POLICY ": keep");
    else if (!crd_readable_version(crd))
        *reason = text_copy("its objects cannot be listed");
    else if (!crds_find_other_user(r, crd_name(crd), &user, err))
        return false;
    AUTO(char) described = user ? rights_describe_release(r, user) : NULL;
    if (described)
        *reason = text_format("%s uses it", described);
    return true;
}

/* A CRD whose objects cannot be listed is kept for good, so one failure is not believed. */
static bool has_objects(Reconcile *r, const Json *crd, bool *has, Error *err)
{
    const char *version = crd_readable_version(crd);
    if (!version)
        return error_set(err, "its objects cannot be listed");
    AUTO(char) path = crd_objects_path(crd, version);
    for (int attempt = 1;; attempt++) {
        SCOPED(KubeList) list = {r->kube, path, KUBE_METADATA, .page_size = 1};
        *has = kube_list_next(&list) != NULL;
        if (!list.failure.message || list.failure.kind == ERROR_FORBIDDEN || attempt == ATTEMPTS)
            return kube_list_finish(&list, err);
        if (!task_sleep(SECONDS(1), err))
            return false;
    }
}

/* Returns the CRD's metadata as it then is. */
static Json *part_with(Reconcile *r, const Json *crd, CrdParting parting, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) patch = crd_release_patch(crd, parting);
    return kube_merge_patch(r->kube, path, patch, KUBE_METADATA, err);
}

bool crds_delete_if_empty(Reconcile *r, const Json *crd, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) unguarded = part_with(r, crd, CRD_ABOUT_TO_BE_DELETED, err);
    bool in_use = true;
    if (!unguarded || !has_objects(r, crd, &in_use, err))
        return false;
    return in_use ? error_set_kind(err, ERROR_CONFLICT, "it has objects")
                  : kube_delete(r->kube, path, unguarded, 0, err);
}

/* The dry run keeps a delete that cannot succeed from taking a snapshot at every retry. */
static bool save_and_delete(const Retirement *retirement, const Json *crd, Error *err)
{
    Reconcile *r = retirement->r;
    /* What one approval destroys is restored together. */
    const char *approved_id = json_text(r->status, "crds", "approved", "snapshot");
    const char *id = retirement->dropped && *approved_id ? approved_id : retirement->snapshot.text;
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) unguarded = part_with(r, crd, CRD_ABOUT_TO_BE_DELETED, err);
    return unguarded && kube_delete(r->kube, path, unguarded, KUBE_DRY_RUN, err) &&
           snapshot_take(r, id, crd, NULL, err) && kube_delete(r->kube, path, unguarded, 0, err);
}

static bool keep(const Retirement *retirement, const Json *crd, const char *reason, Error *err)
{
    CrdParting by_deletion =
        retirement->r->spec->orphans ? CRD_LEFT_TO_HELM : CRD_LEFT_BY_UNINSTALL;
    if (!kube_succeeded(part_with(retirement->r, crd,
                                  retirement->dropped ? CRD_LEFT_BY_UPGRADE : by_deletion, err)))
        return false;
    if (retirement->policy != ON_DELETE_KEEP || retirement->dropped)
        reconcile_event(retirement->r, EVENT_NORMAL, "CRDKept", "CRD %s stays, with no owner: %s",
                        crd_name(crd), reason);
    return true;
}

static bool may_delete_objects(const Retirement *retirement, const Json *crd)
{
    const Reconcile *r = retirement->r;
    const Json *approved = json_at(r->status, "crds", "approved");
    bool is_approved = json_text_is(approved, r->spec->crds.approve, "plan") &&
                       json_has_text(json_at(approved, "crds"), crd_name(crd));
    return retirement->policy == ON_DELETE_DELETE && (!retirement->dropped || is_approved);
}

static bool retire(Retirement *retirement, const Json *crd, Error *err)
{
    Reconcile *r = retirement->r;
    AUTO(char) reason = NULL;
    if (!crds_reason_to_keep(r, crd, retirement->policy, &reason, err))
        return false;
    if (reason)
        return keep(retirement, crd, reason, err);

    bool in_use = true;
    SCOPED(Error) failure = {0};
    if (!has_objects(r, crd, &in_use, &failure) &&
        (may_delete_objects(retirement, crd) || failure.kind == ERROR_CANCELLED))
        return error_move(err, &failure);
    if (failure.message || (in_use && !may_delete_objects(retirement, crd)))
        return keep(retirement, crd,
                    failure.message ? "its objects cannot be listed" : "it has objects", err);

    if (!(in_use ? save_and_delete(retirement, crd, err) : crds_delete_if_empty(r, crd, err)))
        return false;
    VECTOR_PUSH(&retirement->deleted, crd_path(crd_name(crd)));
    reconcile_event(r, EVENT_NORMAL, "CRDDeleted", "CRD %s is deleted", crd_name(crd));
    return true;
}

static bool retire_each(Retirement *retirement, const TextList *names, Error *err)
{
    Reconcile *r = retirement->r;
    if (!reconcile_lock(r, names, err))
        return false;
    VECTOR_EACH (name, names) {
        AUTO(char) path = crd_path(*name);
        AUTO(Json) crd = NULL;
        if (!kube_find(r->kube, path, 0, &crd, err))
            return error_wrap(err, "letting go of CRD %s", *name);
        if (!crd_is_owned_by(crd, r->spec->namespace, r->spec->name))
            continue;
        if (json_at(crd, "metadata", "deletionTimestamp"))
            text_list_add(&retirement->deleted, path);
        else if (!retire(retirement, crd, err))
            return error_wrap(err, "letting go of CRD %s", *name);
    }
    return true;
}

bool crds_retire_dropped(Reconcile *r, Error *err)
{
    SCOPED(Retirement) retirement = {r, r->spec->crds.on_delete, true,
                                     .snapshot = snapshot_id_new()};
    SCOPED(TextList) names = {0};
    Json *crds = json_at(r->status, "crds");
    JSON_EACH (item, json_at(crds, "items"))
        if (json_text_is(item, crd_action_name(CRD_DROPPED), "action"))
            text_list_add(&names, json_text(item, "name"));
    if (!retire_each(&retirement, &names, err))
        return false;
    reconcile_unlock(r);

    VECTOR_EACH (name, &names)
        json_remove_item(json_at(crds, "items"), json_find(json_at(crds, "items"), "name", *name));
    json_remove(crds, "approved");
    return true;
}

bool crds_retire_all(Reconcile *r, OnDelete policy, Error *err)
{
    SCOPED(Retirement) retirement = {r, policy, false, .snapshot = snapshot_id_new()};
    SCOPED(TextList) names = {0};
    crd_phase_known_names(r, &names);
    bool retired = retire_each(&retirement, &names, err);
    reconcile_unlock(r);

    Patience patience = {0};
    VECTOR_EACH (path, &retirement.deleted)
        if (retired && policy != ON_DELETE_KEEP &&
            !removal_await_gone(&r->release, *path, &patience, err))
            return false;
    return retired;
}
