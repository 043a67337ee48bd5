#include "phase.h"

#include "inspect.h"
#include "observe.h"
#include "pass/report.h"
#include "report.h"
#include "windows.h"
#include "write.h"

bool crd_phase_explain_render(const Home *home, Error *err)
{
    if (err->reason == REASON_RENDER_FAILED)
        windows_check_providers_exist(home, err);
    return false;
}

static bool check_none_terminating(const CrdPlan *plan, Error *err)
{
    VECTOR_EACH (step, &plan->steps)
        if (step->entry && json_at(step->live, "metadata", "deletionTimestamp"))
            return error_set_kind(err, ERROR_UNAVAILABLE,
                                  "CRD %s is being deleted (Terminating). Keelson creates it again "
                                  "once it is gone; if it "
                                  "stays, look for objects of it that wait for a finalizer",
                                  step->name);
    return true;
}

/* Carrying out a plan changes its digest, so the status remembers an approval that was honoured. */
static bool is_approved(const Reporter *reporter, const CrdPlan *plan)
{
    const Approval *honoured = &reporter->status.crds.approved;
    const char *approve = reporter->spec->crds.approve;
    if (!*approve || !crd_plan_is_approvable(plan))
        return false;
    if (text_equal(approve, crd_plan_digest(plan).text))
        return true;
    if (!text_equal(honoured->plan, approve) ||
        !text_equal(honoured->goal, crd_plan_goal(plan).text))
        return false;
    VECTOR_EACH (finding, &plan->findings)
        if (!text_list_has(&honoured->crds, finding->crd))
            return false;
    return true;
}

static bool make_plan(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err)
{
    const char *version = revision->entry.chart.version;
    if (!windows_check_providers(&r->home, r->target.cluster, &r->reporter, version, err) ||
        !crds_observe(r, revision, plan, err))
        return false;
    if (crd_plan_has_conflict(plan))
        return crd_plan_explain(plan, err) || reason_give(REASON_CRD_CONFLICT, err);
    if (!check_none_terminating(plan, err) ||
        !windows_check_plan(&r->home, r->target.cluster, &r->reporter, version, plan, err))
        return false;
    if (!crds_inspect(r, revision, plan, err))
        return false;
    if (plan->findings.count && !is_approved(&r->reporter, plan))
        return crd_plan_explain(plan, err) || reason_give(REASON_CRD_CHANGE_UNSAFE, err);
    if (crds_dry_run(r, plan, err))
        return true;
    if (err->cause != CAUSE_WEBHOOK_DOWN || !revision_is_new(revision))
        return reconcile_fail_write(r, err);
    error_move(&plan->obstacle, err);
    return true;
}

bool crd_phase_report_obstacle(Reconcile *r, CrdPlan *plan, Error *err)
{
    error_move(err, &plan->obstacle);
    reconcile_fail_write(r, err);
    return report_failure(&r->reporter, CONDITION_CRDS_READY, err);
}

bool crd_phase_plan(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err)
{
    bool passed = make_plan(r, revision, plan, err);
    crds_report_findings(&r->reporter, plan, !passed && plan->findings.count);
    return passed || report_failure(&r->reporter, CONDITION_CRDS_READY, err);
}

/* An approved plan destroys nothing that has not been saved. A pass that goes on with it saves the
 * objects again under the same id, unless a migration may already have taken fields from them. */
static bool honour_approval(Guard *guard, const CrdPlan *plan, Error *err)
{
    Reconcile *r = guard->r;
    Approval *honoured = &r->reporter.status.crds.approved;
    const char *approve = r->spec->crds.approve;
    if (!plan->findings.count) {
        shape_clear(&approval_shape, honoured);
        return true;
    }
    bool is_untouched = text_equal(approve, crd_plan_digest(plan).text);
    bool is_begun = text_equal(honoured->plan, approve);
    SnapshotId id = snapshot_id_new();
    snapshot_series_begin(&r->snapshots, approve, is_begun ? honoured->snapshot : id.text);
    VECTOR_EACH (step, &plan->steps) {
        bool saves = findings_name_crd(&plan->findings, step->name) && step->change &&
                     (is_untouched || !step->change->moves_to);
        if (saves && !guard_save_harmed(guard, step->change, err))
            return reason_give(REASON_CRD_CHANGE_UNSAFE, err);
    }

    if (!is_begun) {
        shape_clear(&approval_shape, honoured);
        *honoured = (Approval){.plan = text_copy(approve),
                               .goal = text_copy(crd_plan_goal(plan).text),
                               .snapshot = text_copy(id.text)};
    }
    size_t covered = honoured->crds.count;
    VECTOR_EACH (finding, &plan->findings)
        text_list_add_once(&honoured->crds, finding->crd);
    return honoured->crds.count == covered ||
           report_progress(&r->reporter, err, "Carrying out the approved plan %s", approve);
}

static void list_unmigrated(const Spec *spec, const CrdPlan *plan, TextList *names)
{
    VECTOR_EACH (step, &plan->steps) {
        bool flips =
            step->change && crd_has_webhook(step->composed) &&
            !text_equal(crd_storage_version(step->composed), crd_storage_version(step->live));
        if (step->entry && text_equal(step->owner, spec->key) &&
            (flips || crd_awaits_conversion(step->live)))
            text_list_add(names, step->name);
    }
}

bool crd_phase_lock(Reconcile *r, const Revision *revision, Error *err)
{
    SCOPED(TextList) names = {0};
    reconcile_list_own_crds(r->target.cluster, &r->reporter, &names);
    VECTOR_EACH (entry, &revision->bundle)
        text_list_add_once(&names, crd_name(entry->crd));
    windows_list_provided(&r->home, &names);
    return reconcile_lock(r, &names, err);
}

bool crd_phase_write(Reconcile *r, const Revision *revision, CrdPlan *plan, TextList *unmigrated,
                     Error *err)
{
    SCOPED(Guard) guard = {0};
    if (plan->obstacle.message)
        return crd_phase_report_obstacle(r, plan, err);
    if (!guard_begin(&guard, r, revision, plan, err))
        return report_failure(&r->reporter, CONDITION_CRDS_READY, err);
    if (!honour_approval(&guard, plan, err) ||
        !crds_report_writing(&r->reporter, revision, plan, err) || !crds_write(&guard, plan, err))
        return report_failure(&r->reporter, CONDITION_CRDS_READY, err);
    list_unmigrated(r->spec, plan, unmigrated);
    crds_report_done(&r->reporter, revision, plan);
    return true;
}
