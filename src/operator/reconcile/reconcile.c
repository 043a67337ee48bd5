#include "reconcile/reconcile.h"

#include <inttypes.h>

#include "crds/migrate.h"
#include "crds/phase.h"
#include "crds/report.h"
#include "crds/retire.h"
#include "deploy/release_phase.h"
#include "deploy/uninstall.h"
#include "keelson/base/log.h"
#include "pass/finalizer.h"
#include "pass/records.h"
#include "pass/report.h"
#include "reconcile/prepare.h"
#include "reconcile/repair.h"
#include "reconcile/steady.h"
#include "reconcile/steps.h"

enum {
    /* A failing pass is not repeated so often that it takes more than this share of a worker. */
    DUTY_DIVISOR = 10
};

static const JobOutcome finished = {false, NEVER};
static const JobOutcome try_again = {true, SECONDS(30)};

static bool load_revision(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Inputs) inputs = {0};
    return prepare_revision(r, &inputs, revision, err);
}

/* Sets `*held_up` if a new revision is refused, with nothing written. */
static bool write_crds(Reconcile *r, Revision *revision, TextList *unmigrated, bool *held_up,
                       Error *err)
{
    SCOPED(CrdPlan) plan = {0};
    if (!prepare_plan(r, revision, &plan, err)) {
        *held_up = revision_is_new(revision);
        return false;
    }
    return crd_phase_write(r, revision, &plan, unmigrated, err);
}

/* Writes the CRDs and stores a new revision, under the CRDs' locks. */
static bool run_crd_phase(Reconcile *r, Revision *revision, TextList *unmigrated, bool *held_up,
                          Error *err)
{
    reconcile_enter(r, PHASE_CRDS);
    if (!crd_phase_lock(r, revision, err) || !write_crds(r, revision, unmigrated, held_up, err))
        return false;
    if (revision_is_new(revision) && !revision_store(r, revision, err))
        return false;
    /* Others go by this release's status, so it has to be current before they get the CRDs. */
    if (r->locked.count && crds_report_is_unsaved(r) && !report_save(r, err))
        return false;
    reconcile_unlock(r);
    crd_bundle_clear(&revision->bundle);
    return true;
}

/* Brings the cluster in line with the spec: CRDs first, then the release, then the CRDs that had to
 * wait for it. */
static bool converge(Reconcile *r, Error *err)
{
    SCOPED(Revision) revision = {0};
    SCOPED(TextList) unmigrated = {0};
    bool held_up = !load_revision(r, &revision, err);
    if (held_up || !run_crd_phase(r, &revision, &unmigrated, &held_up, err)) {
        revision_clear(&revision);
        if (held_up)
            repair_deployed(r, err);
        return false;
    }
    reconcile_enter(r, PHASE_RELEASE);
    if (!release_phase_run(r, &revision, err))
        return false;
    if (!crds_retire_dropped(r, err))
        return false;
    if (!crds_migrate_converted(r, &unmigrated, err))
        return false;
    steps_note_done(r);
    return true;
}

/* A rollback that an older release of Keelson made does not say which request it answered. */
static void date_rollback(Reconcile *r)
{
    HistoryEntry *latest = history_latest(&r->status.history);
    if (!latest || latest->operation != OPERATION_ROLLBACK || latest->request)
        return;
    const char *mark = json_text(r->resource, "metadata", "annotations", ANNOTATION_RECONCILE);
    bool is_handled = r->status.observed_generation == reconcile_generation(r) &&
                      text_equal(text_or_empty(r->status.last_handled_reconcile), mark);
    latest->request = is_handled ? release_request(r->resource) : text_copy("earlier");
}

static Milliseconds earliest(Milliseconds a, Milliseconds b)
{
    return a < b ? a : b;
}

/* For an error that no step has given a reason. */
static bool is_stuck_deploying(Reconcile *r)
{
    return r->outcome.reason == REASON_PROGRESSING && r->outcome.come_back == NEVER &&
           (r->timer.phase == PHASE_CRDS || r->timer.phase == PHASE_RELEASE) &&
           reconcile_is_overdue(r);
}

static Milliseconds interval_of(const Spec *spec)
{
    return spec->interval > SECONDS(1) ? spec->interval : SECONDS(1);
}

static JobOutcome schedule(const Reconcile *r, bool failed, Milliseconds took)
{
    const Outcome *outcome = &r->outcome;
    Milliseconds latest = earliest(interval_of(r->spec), outcome->come_back);
    bool is_final = outcome->reason == REASON_ROLLED_BACK || outcome->out_of_retries;
    if (!failed || is_final || latest <= 0)
        return (JobOutcome){.delay = latest};

    Milliseconds max_backoff = reason_max_backoff(outcome->reason);
    if (outcome->reason == REASON_CRD_CHANGE_UNSAFE && took * DUTY_DIVISOR > max_backoff)
        max_backoff = took * DUTY_DIVISOR;
    Milliseconds until_timeout = r->job->failing_since + r->spec->timeout - clock_now();
    if (outcome->should_pass && until_timeout > 0)
        max_backoff = earliest(max_backoff, until_timeout);
    return (JobOutcome){.failed = true, .delay = earliest(latest, max_backoff)};
}

static JobOutcome conclude(Reconcile *r, const Error *failure, Milliseconds took)
{
    SCOPED(Error) err = {0};
    bool postponed = job_is_postponed(r->job);
    if (failure && (failure->kind == ERROR_CANCELLED || postponed)) {
        /* Keeps the stage that was reached. To wait for its turn is no news by itself. */
        AUTO(Json) status = status_to_json(&r->status);
        bool is_news = !postponed ||
                       !json_equal(json_at(status, "history"), json_at(r->saved.json, "history"));
        if (is_news && !loop_is_stopping())
            report_progress(r, NULL, "Starting again: %s", failure->message);
        return (JobOutcome){false, 0};
    }
    if (failure && is_stuck_deploying(r))
        r->outcome.reason = reconcile_failure_reason(r);
    if (!report_outcome(r, failure, &err)) {
        if (err.kind != ERROR_CANCELLED)
            log_warning("status not written", "release", r->spec->key, "error", err.message);
        return try_again;
    }
    return schedule(r, failure != NULL, took);
}

/* From the server's cache, once that has caught up with the watch. */
static bool fetch(Operator *shared, const char *key, Json **resource, Error *err)
{
    const Peer *peer = release_cache_find(&shared->releases, key);
    if (!peer || !peer->selected)
        return true;
    AUTO(char) path =
        kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, peer->spec->namespace, peer->spec->name);
    AUTO(char) version = text_format("%" PRIu64, peer->resource_version);
    kube_path_add(&path, "resourceVersion", version);
    return kube_find(shared->home.kube, path, 0, resource, err);
}

/* A suspended release keeps its finalizer too. */
static bool get_ready(Reconcile *r, bool is_deleted, Error *err)
{
    date_rollback(r);
    if (!is_deleted && r->status.history.count && !finalizer_add(r, err))
        return false;
    return signing_keys_refresh(&r->shared->signing_keys, r->shared->home.kube, err);
}

static JobOutcome run_converge(Reconcile *r, Milliseconds started)
{
    SCOPED(Error) err = {0};
    bool converged = converge(r, &err);
    /* What fails here is done at the next pass. */
    bool is_signed =
        (converged || r->outcome.reason != REASON_RESOURCE_CONFLICT) && records_sign(r, NULL);
    JobOutcome outcome = conclude(r, converged ? NULL : &err, clock_now() - started);
    if (converged && is_signed && !outcome.failed)
        steady_note(r);
    return outcome;
}

static JobOutcome run_pass(Reconcile *r, Milliseconds started)
{
    SCOPED(Error) err = {0};
    bool is_deleted = json_at(r->resource, "metadata", "deletionTimestamp") != NULL;
    if (!get_ready(r, is_deleted, &err))
        return r->spec->suspend ? try_again : conclude(r, &err, 0);
    if (is_deleted) {
        reconcile_enter(r, PHASE_UNINSTALL);
        if (finalizer_is_on(r) && !uninstall_run(r, &err))
            return conclude(r, &err, 0);
    } else if (!r->spec->suspend) {
        return run_converge(r, started);
    } else if (!report_save(r, NULL)) {
        return try_again;
    }
    r->outcome.reason = REASON_SUCCEEDED;
    return finished;
}

static void count_pass(Operator *shared, const Job *job, Reason reason, Milliseconds started)
{
    shared->metrics.reconciles[reason]++;
    shared->metrics.reconcile_time += clock_now() - started;
    log_debug("reconciled", "release", job->key, "reason", reason_name(reason));
}

static JobOutcome stay_steady(Operator *shared, const Job *job, const Spec *spec,
                              Milliseconds started)
{
    count_pass(shared, job, REASON_SUCCEEDED, started);
    return (JobOutcome){.delay = interval_of(spec)};
}

JobOutcome reconcile(Operator *shared, Job *job)
{
    Milliseconds started = clock_now();
    IntervalAction action = steady_take_turn(shared, job);
    if (action == INTERVAL_SKIP)
        return stay_steady(shared, job, release_cache_find(&shared->releases, job->key)->spec,
                           started);

    SCOPED(Error) err = {0};
    AUTO(Json) resource = NULL;
    if (!fetch(shared, job->key, &resource, &err)) {
        if (err.kind != ERROR_CANCELLED)
            log_warning("release not read", "release", job->key, "error", err.message);
        job->failing_since = 0;
        job->steady_version = 0;
        return try_again;
    }
    if (!resource || !selector_matches(shared->selector, json_at(resource, "metadata", "labels")))
        return finished;

    AUTO(Reconcile) r = reconcile_new(shared, job, TAKE(resource));
    if (action == INTERVAL_POLL && steady_poll(r))
        return stay_steady(shared, job, r->spec, started);
    job->steady_version = 0;
    JobOutcome outcome = run_pass(r, started);
    if (!r->outcome.should_pass)
        job->failing_since = 0;
    count_pass(shared, job, r->outcome.reason, started);
    return outcome;
}
