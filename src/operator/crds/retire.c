#include "retire.h"

#include "keelson/cluster/locate.h"
#include "keelson/execute/execute.h"
#include "observe.h"
#include "pass/rights.h"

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
    else if (!crds_find_other_user(&r->home, r->target.cluster, crd_name(crd), &user, err))
        return false;
    AUTO(char) described = user ? rights_describe_release(&r->home, user) : NULL;
    if (described)
        *reason = text_format("%s uses it", described);
    return true;
}

static bool is_approved(const Reconcile *r, const char *crd)
{
    const Approval *approved = &r->reporter.status.crds.approved;
    return text_equal(approved->plan, r->spec->crds.approve) && text_list_has(&approved->crds, crd);
}

/* Adds nothing for a CRD that is neither the release's nor goes to Helm with it. */
static bool add_retiree(Reconcile *r, const Retirement *retirement, const Json *crd, bool approved,
                        Retirees *retirees, Error *err)
{
    Retiree retiree = {
        .is_owned = crd_is_owned_by(crd, r->spec->namespace, r->spec->name),
        .goes_to_helm = retirement->parting == CRD_LEFT_TO_HELM && r->ledger.records.count &&
                        release_owns(&r->target.release, crd),
        .may_delete_objects =
            retirement->policy == ON_DELETE_DELETE && (!retirement->is_upgrade || approved),
        .is_announced = retirement->policy != ON_DELETE_KEEP || retirement->is_upgrade,
        .parting = retirement->parting,
    };
    if (!retiree.is_owned && !retiree.goes_to_helm)
        return true;
    if (!crds_reason_to_keep(r, crd, retirement->policy, &retiree.keep_reason, err))
        return false;
    retiree.crd.body = json_copy(crd);
    JSON_EACH (version, json_at(retiree.crd.body, "spec", "versions"))
        json_remove(version, "schema");
    VECTOR_PUSH(retirees, retiree);
    return object_locate(&retirees->items[retirees->count - 1].crd, &r->target, true, err);
}

static Retirement retirement_by_upgrade(const Spec *spec)
{
    return (Retirement){
        .policy = spec->crds.on_delete, .parting = CRD_LEFT_BY_UPGRADE, .is_upgrade = true};
}

/* A plan that has findings is carried out only with approval. */
bool crds_list_dropped(Reconcile *r, const CrdPlan *plan, Retirees *retirees, Error *err)
{
    Retirement retirement = retirement_by_upgrade(r->spec);
    retirees_clear(retirees);
    VECTOR_EACH (step, &plan->steps) {
        bool approved = findings_name_crd(&plan->findings, step->name);
        if (step->action == CRD_DROPPED &&
            !add_retiree(r, &retirement, step->live, approved, retirees, err))
            return error_wrap(err, "letting go of CRD %s", step->name);
    }
    return true;
}

static bool list_named(Reconcile *r, const Retirement *retirement, const TextList *names,
                       Retirees *retirees, Error *err)
{
    retirees_clear(retirees);
    VECTOR_EACH (name, names) {
        AUTO(char) path = crd_path(*name);
        AUTO(Json) crd = NULL;
        if (!kube_find(r->target.kube, path, 0, &crd, err) ||
            !add_retiree(r, retirement, crd, is_approved(r, *name), retirees, err))
            return error_wrap(err, "letting go of CRD %s", *name);
    }
    return true;
}

/* Under spec.crds.policy: Skip, a templated CRD has Helm's annotations and no owner. */
static void name_owned(const Reconcile *r, const Retirement *retirement, TextList *names)
{
    const ReleaseName *release = &r->target.release;
    AUTO(char) helm_release = text_format("%s/%s", release->namespace, release->name);
    reconcile_list_own_crds(r->target.cluster, &r->reporter, names);
    VECTOR_EACH (crd, &r->target.cluster->crds)
        if (retirement->parting == CRD_LEFT_TO_HELM && r->ledger.records.count &&
            text_equal(crd->helm_release, helm_release))
            text_list_add_once(names, crd->name);
    text_list_sort(names);
}

bool crds_list_owned(Reconcile *r, const Retirement *retirement, Retirees *retirees, Error *err)
{
    SCOPED(TextList) names = {0};
    name_owned(r, retirement, &names);
    return list_named(r, retirement, &names, retirees, err);
}

static bool retire_locked(Reconcile *r, const Retirement *retirement, const TextList *names,
                          Plan *plan, Error *err)
{
    plan_forget_changes(plan);
    plan->desired.waves |= WAVE_BIT(WAVE_RETIRE_CRDS);
    plan->is_stale = true;
    return list_named(r, retirement, names, &plan->desired.retirees, err) &&
           execute_wave(plan, WAVE_RETIRE_CRDS, NULL, err);
}

static bool retire(Reconcile *r, const Retirement *retirement, const TextList *names, Plan *plan,
                   Error *err)
{
    if (!names->count)
        return true;
    if (!reconcile_lock(r, names, err))
        return false;
    bool retired = retire_locked(r, retirement, names, plan, err);
    reconcile_unlock(r);
    return retired;
}

bool crds_retire_dropped(Reconcile *r, Plan *plan, Error *err)
{
    CrdStatus *status = &r->reporter.status.crds;
    Retirement retirement = retirement_by_upgrade(r->spec);
    SCOPED(TextList) names = {0};
    VECTOR_EACH (item, &status->items)
        if (item->action == CRD_DROPPED)
            text_list_add(&names, item->name);
    plan->desired.waves = 0;
    if (!retire(r, &retirement, &names, plan, err))
        return false;
    VECTOR_EACH (name, &names)
        crd_items_remove(&status->items, *name);
    shape_clear(&approval_shape, &status->approved);
    return true;
}

bool crds_retire_owned(Reconcile *r, const Retirement *retirement, Plan *plan, Error *err)
{
    SCOPED(TextList) names = {0};
    name_owned(r, retirement, &names);
    if (!retire(r, retirement, &names, plan, err))
        return false;
    return retirement->policy == ON_DELETE_KEEP || execute_await_gone(plan, err);
}
