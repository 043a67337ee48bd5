#include "reconcile.h"

#include <inttypes.h>

#include "crds/migrate.h"
#include "crds/phase.h"
#include "crds/report.h"
#include "crds/retire.h"
#include "deploy/health.h"
#include "deploy/release_phase.h"
#include "deploy/uninstall.h"
#include "going_back.h"
#include "keelson/base/log.h"
#include "keelson/execute/execute.h"
#include "pass/abroad.h"
#include "pass/dependencies.h"
#include "pass/finalizer.h"
#include "pass/records.h"
#include "pass/report.h"
#include "prepare.h"
#include "repair.h"
#include "state/release_watches.h"
#include "steady.h"
#include "steps.h"

enum {
    /* A failing pass is not repeated so often that it takes more than this share of a worker. */
    DUTY_DIVISOR = 10,
    /* A backup tool may create the ChartRelease a moment before its records or the key. */
    RESTORE_SECONDS = 10,
};

#define LOOK_RETRY_DELAY SECONDS(5)

static const JobOutcome finished = {false, NEVER};
static const JobOutcome try_again = {true, SECONDS(30)};

/* How far converge() has come. */
typedef struct {
    bool has_revision;
    bool needs_new_revision;
} Convergence;

static bool load_revision(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Inputs) inputs = {.outlasts_outage = true};
    ReleaseDecision decision = {0};
    if (!prepare_decide(r, &inputs, revision, &decision, err))
        return false;
    if (prepare_begins_revision(decision, revision) && !dependencies_check(&r->home, err))
        return false;
    if (!release_action_renders(decision.action) &&
        !revision_key_digests(&r->ledger, &inputs, revision, err))
        return false;
    return prepare_render(r, &inputs, decision, revision, err);
}

/* Sets `*held_up` if a new revision is refused, with nothing written. */
static bool write_crds(Reconcile *r, Revision *revision, TextList *unmigrated, bool *held_up,
                       Error *err)
{
    SCOPED(CrdPlan) plan = {0};
    bool is_planned = prepare_plan(r, revision, &plan, false, err);
    revision->rollout.plan.desired.crds = NULL;
    if (!is_planned) {
        *held_up = revision_is_new(revision);
        return false;
    }
    revision->rollout.plan.is_stale = plan.steps.count > 0;
    /* The next pass finds the way clear, and makes the CRDs' dry run. */
    if (!execute_unblock(&revision->rollout.plan, &plan.obstacle, err))
        return prepare_refuse(r, err);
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
    if (r->locked.count && crds_report_is_unsaved(&r->reporter) && !report_save(&r->reporter, err))
        return false;
    reconcile_unlock(r);
    crd_bundle_clear(&revision->bundle);
    return true;
}

/* Brings the cluster in line with the spec: CRDs first, then the release, then the CRDs that had to
 * wait for it. */
static bool converge(Reconcile *r, Convergence *reached, Error *err)
{
    SCOPED(Revision) revision = {0};
    SCOPED(TextList) unmigrated = {0};
    reached->has_revision = load_revision(r, &revision, err);
    bool held_up = !reached->has_revision;
    if (held_up || !run_crd_phase(r, &revision, &unmigrated, &held_up, err)) {
        revision_clear(&revision);
        if (held_up)
            repair_deployed(r, err);
        return false;
    }
    reconcile_enter(r, PHASE_RELEASE);
    if (!release_phase_run(r, &revision, &reached->needs_new_revision, err))
        return false;
    if (reached->needs_new_revision)
        return true;
    rollout_begin(&revision.rollout, &r->target, &r->home, PURPOSE_UPGRADE,
                  revision.entry.revision);
    if (!crds_retire_dropped(r, &revision.rollout.plan, err))
        return false;
    if (!crds_migrate_converted(r, &unmigrated, err))
        return false;
    steps_note_done(&r->reporter);
    return true;
}

static Milliseconds earliest(Milliseconds a, Milliseconds b)
{
    return a < b ? a : b;
}

/* For an error that no step has given a reason. */
static bool is_stuck(Reporter *reporter, Worker *worker, const Error *failure)
{
    return failure->reason == REASON_PROGRESSING && reporter->outcome.come_back == NEVER &&
           worker_is_overdue(worker);
}

static Milliseconds interval_of(const Spec *spec)
{
    return spec->interval > SECONDS(1) ? spec->interval : SECONDS(1);
}

/* The interval, or less if a certificate is to be renewed before it is up. */
static Milliseconds time_to_next_pass(const Spec *spec, time_t renew_at)
{
    Milliseconds left = SECONDS(renew_at - time(NULL));
    return renew_at ? earliest(interval_of(spec), SECONDS(1) + (left > 0 ? left : 0))
                    : interval_of(spec);
}

static JobOutcome schedule(const Reporter *reporter, const Worker *worker, bool failed,
                           Milliseconds took)
{
    const Outcome *outcome = &reporter->outcome;
    time_t renew_at = entry_renewal_time(history_latest(&reporter->status.history));
    /* A renewal that fails backs off like any upgrade. */
    if (failed && renew_at <= time(NULL))
        renew_at = 0;
    Milliseconds latest = earliest(time_to_next_pass(reporter->spec, renew_at), outcome->come_back);
    bool is_final = outcome->reason == REASON_ROLLED_BACK ||
                    outcome->reason == REASON_OUTSIDE_WINDOW || outcome->out_of_retries;
    if (!failed || is_final || latest <= 0)
        return (JobOutcome){.delay = latest};

    Milliseconds max_backoff = reason_max_backoff(outcome->reason);
    if (outcome->reason == REASON_CRD_CHANGE_UNSAFE && took * DUTY_DIVISOR > max_backoff)
        max_backoff = took * DUTY_DIVISOR;
    Milliseconds until_timeout = worker->job->failing_since + reporter->spec->timeout - clock_now();
    if (worker->should_pass && until_timeout > 0)
        max_backoff = earliest(max_backoff, until_timeout);
    return (JobOutcome){.failed = true, .delay = earliest(latest, max_backoff)};
}

static bool is_cut_short(const Job *job, const Error *failure)
{
    return failure->kind == ERROR_CANCELLED || job_is_postponed(job);
}

/* Keeps the stage that was reached. To wait for its turn is no news by itself. */
static JobOutcome start_again(Reporter *reporter, Worker *worker, const char *why)
{
    AUTO(Json) status = status_to_json(&reporter->status);
    bool is_news =
        !job_is_postponed(worker->job) ||
        !json_equal(json_at(status, "history"), json_at(reporter->saved.json, "history"));
    if (is_news && !loop_is_stopping())
        report_progress(reporter, NULL, "Starting again: %s", why);
    return (JobOutcome){.delay = 0};
}

static JobOutcome conclude(Reporter *reporter, Worker *worker, const Error *failure,
                           Milliseconds took)
{
    SCOPED(Error) err = {0};
    if (failure && is_cut_short(worker->job, failure))
        return start_again(reporter, worker, failure->message);
    if (!report_outcome(reporter, failure, &err)) {
        if (err.kind != ERROR_CANCELLED)
            log_warning("status not written", "release", reporter->spec->key, "error", err.message);
        return try_again;
    }
    return schedule(reporter, worker, failure != NULL, took);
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
static bool get_ready(const Home *home, Reporter *reporter, bool is_deleted, Error *err)
{
    if (!is_deleted && reporter->status.history.count && !finalizer_add(reporter, err))
        return false;
    return signing_keys_refresh(&home->shared->signing_keys, home->shared->home.kube, err);
}

static JobOutcome run_converge(Reconcile *r, Milliseconds started)
{
    SCOPED(Error) err = {0};
    Convergence reached = {0};
    bool converged = converge(r, &reached, &err);
    /* What fails here is done at the next pass. */
    bool is_signed =
        (converged || err.reason != REASON_RESOURCE_CONFLICT) && records_sign(&r->ledger, NULL);
    if (reached.needs_new_revision)
        return start_again(&r->reporter, &r->worker, ANOTHER_ATTEMPT);
    if (!converged && reached.has_revision && !is_cut_short(r->worker.job, &err) &&
        is_stuck(&r->reporter, &r->worker, &err))
        err.reason = (int)ledger_failure_reason(&r->ledger);
    if (converged || !is_cut_short(r->worker.job, &err))
        health_look(r);
    JobOutcome outcome =
        conclude(&r->reporter, &r->worker, converged ? NULL : &err, clock_now() - started);
    if (converged && is_signed && !outcome.failed)
        steady_note(&r->home, &r->reporter, &r->worker);
    return outcome;
}

/* Leaves the release so that Helm can work on it. */
static bool stand_still(Reconcile *r)
{
    SCOPED(Error) err = {0};
    const HistoryEntry *latest = history_latest(r->ledger.history);
    bool is_left = !latest || entry_is_deployed(latest) ||
                   (abroad_connect(r, NULL, &err) && records_list_consistently(&r->ledger, &err) &&
                    records_fail_pending(&r->ledger, "Suspended before it was deployed", &err));
    if (!is_left && err.kind != ERROR_FORBIDDEN && err.reason == REASON_PROGRESSING)
        return false;
    health_end(r);
    report_answer(&r->reporter, err.message);
    return report_save(&r->reporter, NULL) && err.reason != REASON_CLUSTER_UNREACHABLE;
}

static JobOutcome run_pass(Reconcile *r, Milliseconds started)
{
    SCOPED(Error) err = {0};
    bool is_deleted = json_at(r->home.resource, "metadata", "deletionTimestamp") != NULL;
    if (!get_ready(&r->home, &r->reporter, is_deleted, &err))
        return r->spec->suspend ? try_again : conclude(&r->reporter, &r->worker, &err, 0);
    if (is_deleted) {
        reconcile_enter(r, PHASE_UNINSTALL);
        health_end(r);
        if (finalizer_is_on(&r->home) && !uninstall_run(r, &err))
            return conclude(&r->reporter, &r->worker, &err, 0);
    } else if (!r->spec->suspend || going_back_is_due(&r->reporter)) {
        return run_converge(r, started);
    } else if (!stand_still(r)) {
        return try_again;
    }
    r->reporter.outcome.reason = REASON_SUCCEEDED;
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
    const Peer *peer = release_cache_find(&shared->releases, job->key);
    return (JobOutcome){.delay = time_to_next_pass(spec, peer ? peer->renew_at : 0)};
}

/* A change to the spec is left to the pass that it has asked for. */
static bool look_at_health(Operator *shared, Job *job)
{
    SCOPED(Error) err = {0};
    AUTO(Json) resource = NULL;
    if (job->unsettled || !fetch(shared, job->key, &resource, &err) || !resource || job->unsettled)
        return false;
    AUTO(Reconcile) r =
        reconcile_new(shared, job, &turns_in_queue, &report_to_cluster, TAKE(resource));
    if (r->reporter.status.observed_generation != home_generation(&r->home))
        return false;
    if (!abroad_resume(r))
        return true;
    uint64_t before = strtoull(r->reporter.saved.resource_version, NULL, 10);
    health_look(r);
    if (!report_save(&r->reporter, &err))
        return false;
    if (job->steady_version == before)
        job->steady_version = strtoull(r->reporter.saved.resource_version, NULL, 10);
    return true;
}

static JobOutcome take_turn(Operator *shared, Job *job)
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

    AUTO(Reconcile) r =
        reconcile_new(shared, job, &turns_in_queue, &report_to_cluster, TAKE(resource));
    r->ledger.restore_seconds = RESTORE_SECONDS;
    if (action == INTERVAL_POLL && abroad_resume(r) && steady_poll(r))
        return stay_steady(shared, job, r->spec, started);
    job->steady_version = 0;
    JobOutcome outcome = run_pass(r, started);
    if (!r->worker.should_pass)
        job->failing_since = 0;
    count_pass(shared, job, r->reporter.outcome.reason, started);
    return outcome;
}

JobOutcome reconcile(Operator *shared, Job *job)
{
    JobOutcome outcome = job->only_looks ? finished : take_turn(shared, job);
    if (job->only_looks && !look_at_health(shared, job))
        queue_ask_look(job, LOOK_RETRY_DELAY);
    else
        health_watch_schedule(&release_watches_of(job)->health);
    return outcome;
}
