#include "repair.h"

#include "crds/inspect.h"
#include "crds/observe.h"
#include "crds/phase.h"
#include "crds/report.h"
#include "crds/windows.h"
#include "crds/write.h"
#include "deploy/actions.h"
#include "deploy/health.h"
#include "keelson/base/log.h"
#include "pass/records.h"
#include "pass/report.h"
#include "revision/takeover.h"

/* Leaves `revision` empty unless the latest one is deployed, and its record can be vouched for. */
static bool load_deployed(Reconcile *r, Revision *revision, Error *err)
{
    if (!worker_discover(&r->worker, r->target.kube, err) || !records_list(&r->ledger, err) ||
        !takeover_check_owner(&r->home, &r->target, &r->ledger, err))
        return false;
    /* Asked as the entry itself was, since nothing new is to be made. */
    const HistoryEntry *latest = history_latest(&r->reporter.status.history);
    ReleaseObservation seen = revision_observe_records(&r->ledger, latest->request);
    if (!revision_observe(r, &seen, revision, err))
        return false;
    if (seen.altered)
        revision_clear(revision);
    return true;
}

static bool can_be_written(const CrdPlan *plan)
{
    VECTOR_EACH (step, &plan->steps)
        if (step->entry && json_at(step->live, "metadata", "deletionTimestamp"))
            return false;
    VECTOR_EACH (step, &plan->steps)
        if (step->composed)
            return !crd_plan_has_conflict(plan);
    return false;
}

/* The status goes on showing the wanted revision's plan, and no approval of that counts here. */
static bool repair_crds(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(CrdPlan) plan = {0};
    if (r->reporter.status.crds.approved.plan || !revision->bundle.count)
        return true;
    if (!crd_phase_lock(r, revision, err) || !crds_observe(r, revision, &plan, err))
        return false;
    if (!can_be_written(&plan))
        return true;

    AUTO(char) wanted = text_copy(r->reporter.status.crds.wanted_version);
    bool fits = windows_check_plan(&r->home, r->target.cluster, &r->reporter,
                                   revision->entry.chart.version, &plan, err);
    text_replace(&r->reporter.status.crds.wanted_version, wanted);
    if (!fits || !crds_inspect(r, revision, &plan, err))
        return false;
    if (plan.findings.count)
        return crd_plan_explain(&plan, err);
    SCOPED(Guard) guard = {0};
    if (!crds_dry_run(r, &plan, err) || !guard_begin(&guard, r, revision, &plan, err))
        return false;
    if (!crds_write(&guard, &plan, err))
        return false;
    crds_report_written(&r->reporter, revision, &plan);
    return true;
}

static void log_failure(const Reporter *reporter, const Error *err)
{
    AUTO(char) message = secret_texts_hide(&reporter->secrets, err->message);
    if (err->kind != ERROR_CANCELLED)
        log_warning("deployed revision not repaired", "release", reporter->spec->key, "error",
                    message);
}

static void repair(Reconcile *r)
{
    SCOPED(Revision) revision = {0};
    SCOPED(Error) err = {0};
    if (!load_deployed(r, &revision, &err))
        log_failure(&r->reporter, &err);
    else if (!revision.record)
        health_end(r);
    if (!revision.record)
        return;

    reconcile_enter(r, PHASE_CRDS);
    if (!repair_crds(r, &revision, &err))
        log_failure(&r->reporter, &err);
    reconcile_unlock(r);
    crd_bundle_clear(&revision.bundle);

    reconcile_enter(r, PHASE_RELEASE);
    if (!health_begin(r, &revision, &err) || !action_check_drift(r, &revision, &err))
        log_failure(&r->reporter, &err);
}

void repair_deployed(Reconcile *r, const Error *failure)
{
    const HistoryEntry *latest = history_latest(&r->reporter.status.history);
    bool is_cluster_trouble = error_may_pass(failure) &&
                              failure->reason != REASON_CHART_NOT_FOUND &&
                              failure->cause != CAUSE_SOURCE_PENDING;
    if (!entry_is_own(latest) || !entry_is_deployed(latest) || is_cluster_trouble ||
        !r->target.cluster || r->spec->suspend || job_is_postponed(r->worker.job))
        return;
    Outcome outcome = r->reporter.outcome;
    bool should_pass = r->worker.should_pass;
    reconcile_unlock(r);
    /* A status that is written on the way must not say Ready. */
    report_retry(&r->reporter,
                 &(Failures){.reason = (Reason)failure->reason, .message = failure->message});
    repair(r);
    r->reporter.outcome = outcome;
    r->worker.should_pass = should_pass;
}
