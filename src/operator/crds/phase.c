#include "crds/phase.h"

#include "crds/inspect.h"
#include "crds/observe.h"
#include "crds/report.h"
#include "crds/snapshot.h"
#include "crds/windows.h"
#include "crds/write.h"
#include "reconcile/status.h"

void crd_phase_known_names(const Reconcile *r, TextList *names)
{
    crd_index_names(&r->shared->crds, r->spec->key, names);
    JSON_EACH (item, json_at(r->status, "crds", "items"))
        if (json_text_is(item, r->spec->key, "owner"))
            text_list_add_once(names, json_text(item, "name"));
}

bool crd_phase_explain_render(Reconcile *r, Error *err)
{
    if (r->reason == REASON_RENDER_FAILED)
        windows_check_providers_exist(r, err);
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
static bool is_approved(const Reconcile *r, const CrdPlan *plan)
{
    const Json *honoured = json_at(r->status, "crds", "approved");
    const char *approve = r->spec->crds.approve;
    if (!*approve || !crd_plan_is_approvable(plan))
        return false;
    if (text_equal(approve, crd_plan_digest(plan).text))
        return true;
    if (!json_text_is(honoured, approve, "plan") ||
        !json_text_is(honoured, crd_plan_goal(plan).text, "goal"))
        return false;
    VECTOR_EACH (finding, &plan->findings)
        if (!json_has_text(json_at(honoured, "crds"), finding->crd))
            return false;
    return true;
}

bool crd_phase_plan(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err)
{
    const char *version = json_text(revision->entry, "chart", "version");
    if (!windows_check_providers(r, version, err) || !crds_observe(r, revision, plan, err))
        return false;
    if (crd_plan_has_conflict(plan))
        return crd_plan_explain(plan, err) || reconcile_fail(r, REASON_CRD_CONFLICT, err);
    if (!check_none_terminating(plan, err) || !windows_check_plan(r, version, plan, err))
        return false;
    if (!crds_inspect(r, plan, err))
        return false;
    if (plan->findings.count && !is_approved(r, plan))
        return crd_plan_explain(plan, err) || reconcile_fail(r, REASON_CRD_CHANGE_UNSAFE, err);
    return crds_dry_run(r, plan, err) ||
           reconcile_fail(
               r, err->kind == ERROR_CONFLICT ? REASON_PROGRESSING : reconcile_failure_reason(r),
               err);
}

/* An approved plan destroys nothing that has not been saved. A pass that goes on with it saves the
 * objects again under the same id, unless a migration may already have taken fields from them. */
static bool honour_approval(Reconcile *r, const CrdPlan *plan, Error *err)
{
    Json *crds = json_ensure(r->status, "crds");
    if (!plan->findings.count) {
        json_remove(crds, "approved");
        return true;
    }
    bool is_untouched = text_equal(r->spec->crds.approve, crd_plan_digest(plan).text);
    AUTO(Json) approved = json_copy(json_at(crds, "approved"));
    if (!json_text_is(approved, r->spec->crds.approve, "plan")) {
        json_free(approved);
        approved =
            json_build("{'plan': %s, 'goal': %s, 'snapshot': %s, 'crds': []}",
                       r->spec->crds.approve, crd_plan_goal(plan).text, snapshot_id_new().text);
    }
    VECTOR_EACH (step, &plan->steps) {
        if (!findings_name_crd(&plan->findings, step->name))
            continue;
        if (!json_has_text(json_at(approved, "crds"), step->name))
            json_append(json_at(approved, "crds"), json_string(step->name));
        if (step->change && (is_untouched || !step->change->moves_to) &&
            !snapshot_take(r, json_text(approved, "snapshot"), step->live, step->change, err))
            return reconcile_fail(r, REASON_CRD_CHANGE_UNSAFE, err);
    }
    if (json_equal(approved, json_at(crds, "approved")))
        return true;
    json_set(crds, "approved", TAKE(approved));
    return status_progress(r, err, "Carrying out the approved plan %s", r->spec->crds.approve);
}

static void note_unmigrated(Reconcile *r, const CrdPlan *plan)
{
    VECTOR_EACH (step, &plan->steps) {
        bool flips =
            step->change && crd_has_webhook(step->composed) &&
            !text_equal(crd_storage_version(step->composed), crd_storage_version(step->live));
        if (step->entry && text_equal(step->owner, r->spec->key) &&
            (flips || crd_awaits_conversion(step->live)))
            text_list_add(&r->unmigrated, step->name);
    }
}

static bool lock_crds(Reconcile *r, const CrdBundle *bundle, Error *err)
{
    SCOPED(TextList) names = {0};
    crd_phase_known_names(r, &names);
    VECTOR_EACH (entry, bundle)
        text_list_add_once(&names, crd_name(entry->crd));
    windows_list_provided(r, &names);
    return reconcile_lock(r, &names, err);
}

bool crd_phase_run(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(CrdPlan) plan = {0};
    if (!lock_crds(r, &revision->bundle, err))
        return false;
    bool passed = crd_phase_plan(r, revision, &plan, err);
    crds_report_findings(r, &plan, !passed && plan.findings.count);
    if (!passed)
        return status_fail_condition(r, CONDITION_CRDS_READY, err);

    /* The last chance to refuse with nothing written. */
    if (revision->is_new && !revision_check(r, revision, err))
        return false;
    if (!honour_approval(r, &plan, err) || !crds_report_writing(r, revision, &plan, err) ||
        !crds_write(r, &plan, err))
        return status_fail_condition(r, CONDITION_CRDS_READY, err);

    note_unmigrated(r, &plan);
    crds_report_done(r, revision, &plan);
    return true;
}
