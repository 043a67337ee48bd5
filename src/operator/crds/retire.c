#include "crds/retire.h"

#include "crds/observe.h"
#include "crds/save.h"
#include "keelson/kube/list.h"
#include "keelson/kube/write.h"
#include "keelson/release/removal.h"
#include "pass/rights.h"

enum {
    ATTEMPTS = 4
};

typedef struct {
    Reconcile *r;
    OnDelete policy;
    bool dropped; /* by an upgrade; else the release is being deleted */
    CrdParting parting;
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
    else if (!crds_find_other_user(&r->home, r->cluster, crd_name(crd), &user, err))
        return false;
    AUTO(char) described = user ? rights_describe_release(&r->home, user) : NULL;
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
        SCOPED(KubeList) list = {r->target.kube, path, KUBE_METADATA, .page_size = 1};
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
    return kube_merge_patch(r->target.kube, path, patch, KUBE_METADATA, err);
}

bool crds_delete_if_empty(Reconcile *r, const Json *crd, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) unguarded = part_with(r, crd, CRD_ABOUT_TO_BE_DELETED, err);
    bool in_use = true;
    if (!unguarded || !has_objects(r, crd, &in_use, err))
        return false;
    return in_use ? error_set_kind(err, ERROR_CONFLICT, "it has objects")
                  : kube_delete(r->target.kube, path, unguarded, 0, err);
}

/* This saves only what has changed since save_if_doomed(). */
static bool save_and_delete(Reconcile *r, const Json *crd, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) unguarded = part_with(r, crd, CRD_ABOUT_TO_BE_DELETED, err);
    return unguarded && crds_save_all(r, crd, err) &&
           kube_delete(r->target.kube, path, unguarded, 0, err);
}

static bool keep(const Retirement *retirement, const Json *crd, const char *reason, Error *err)
{
    if (!kube_succeeded(part_with(retirement->r, crd, retirement->parting, err)))
        return false;
    if (retirement->policy != ON_DELETE_KEEP || retirement->dropped)
        report_event(&retirement->r->reporter, EVENT_NORMAL, "CRDKept",
                     "CRD %s stays, with no owner: %s", crd_name(crd), reason);
    return true;
}

static bool may_delete_objects(const Retirement *retirement, const Json *crd)
{
    const Reconcile *r = retirement->r;
    const Approval *approved = &r->reporter.status.crds.approved;
    bool is_approved = text_equal(approved->plan, r->spec->crds.approve) &&
                       text_list_has(&approved->crds, crd_name(crd));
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

    if (!(in_use ? save_and_delete(r, crd, err) : crds_delete_if_empty(r, crd, err)))
        return false;
    VECTOR_PUSH(&retirement->deleted, crd_path(crd_name(crd)));
    report_event(&r->reporter, EVENT_NORMAL, "CRDDeleted", "CRD %s is deleted", crd_name(crd));
    return true;
}

static bool save_if_doomed(Retirement *retirement, const Json *crd, Error *err)
{
    AUTO(char) reason = NULL;
    if (!may_delete_objects(retirement, crd))
        return true;
    if (!crds_reason_to_keep(retirement->r, crd, retirement->policy, &reason, err))
        return false;
    return reason || crds_save_all(retirement->r, crd, err);
}

typedef bool RetirementStep(Retirement *retirement, const Json *crd, Error *err);

static bool each_owned(Retirement *retirement, const TextList *names, RetirementStep *step,
                       Error *err)
{
    Reconcile *r = retirement->r;
    VECTOR_EACH (name, names) {
        AUTO(char) path = crd_path(*name);
        AUTO(Json) crd = NULL;
        if (!kube_find(r->target.kube, path, 0, &crd, err))
            return error_wrap(err, "letting go of CRD %s", *name);
        if (!crd_is_owned_by(crd, r->spec->namespace, r->spec->name))
            continue;
        if (json_at(crd, "metadata", "deletionTimestamp"))
            text_list_add_once(&retirement->deleted, path);
        else if (!step(retirement, crd, err))
            return error_wrap(err, "letting go of CRD %s", *name);
    }
    return true;
}

/* All are saved before the first goes, since the garbage collector takes one's objects with
 * another's. */
static bool retire_each(Retirement *retirement, const TextList *names, Error *err)
{
    if (!reconcile_lock(retirement->r, names, err))
        return false;
    if (retirement->policy == ON_DELETE_DELETE &&
        !each_owned(retirement, names, save_if_doomed, err))
        return false;
    return each_owned(retirement, names, retire, err);
}

bool crds_retire_dropped(Reconcile *r, Error *err)
{
    SCOPED(Retirement) retirement = {
        .r = r, .policy = r->spec->crds.on_delete, .dropped = true, .parting = CRD_LEFT_BY_UPGRADE};
    SCOPED(TextList) names = {0};
    VECTOR_EACH (item, &r->reporter.status.crds.items)
        if (item->action == CRD_DROPPED)
            text_list_add(&names, item->name);
    if (!retire_each(&retirement, &names, err))
        return false;
    reconcile_unlock(r);

    VECTOR_EACH (name, &names)
        crd_items_remove(&r->reporter.status.crds.items, *name);
    shape_clear(&approval_shape, &r->reporter.status.crds.approved);
    return true;
}

bool crds_save_doomed(Reconcile *r, OnDelete policy, Error *err)
{
    SCOPED(Retirement) retirement = {.r = r, .policy = policy};
    SCOPED(TextList) names = {0};
    if (policy == ON_DELETE_DELETE)
        reconcile_list_own_crds(r->cluster, &r->reporter, &names);
    return each_owned(&retirement, &names, save_if_doomed, err);
}

bool crds_retire_all(Reconcile *r, OnDelete policy, CrdParting parting, Error *err)
{
    SCOPED(Retirement) retirement = {.r = r, .policy = policy, .parting = parting};
    SCOPED(TextList) names = {0};
    reconcile_list_own_crds(r->cluster, &r->reporter, &names);
    bool retired = retire_each(&retirement, &names, err);
    reconcile_unlock(r);

    PollTimer timer = {0};
    VECTOR_EACH (path, &retirement.deleted)
        if (retired && policy != ON_DELETE_KEEP &&
            !removal_await_gone(&r->target, *path, &timer, err))
            return false;
    return retired;
}
