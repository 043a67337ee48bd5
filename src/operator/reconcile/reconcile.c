#include "reconcile/reconcile.h"

#include <inttypes.h>

#include "crds/migrate.h"
#include "crds/phase.h"
#include "crds/retire.h"
#include "keelson/base/log.h"
#include "reconcile/dependencies.h"
#include "reconcile/finalizer.h"
#include "reconcile/history.h"
#include "reconcile/release_phase.h"
#include "reconcile/status.h"
#include "reconcile/takeover.h"
#include "reconcile/uninstall.h"

enum {
    /* A failing pass is not repeated so often that it takes more than this share of a worker. */
    DUTY_DIVISOR = 10
};

static const JobOutcome finished = {false, NEVER};
static const JobOutcome try_again = {true, SECONDS(30)};

static bool prepare_revision(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Inputs) inputs = {0};
    reconcile_enter(r, PHASE_LOAD);
    if (!inputs_load(r, &inputs, err) || !reconcile_discover(r, err) ||
        !history_list_records(r, err) || !takeover_check_owner(r, err) ||
        !revision_restore(r, &inputs, revision, err))
        return false;
    if (entry_stage(revision->entry) == STAGE_PRE_HOOKS && !dependencies_check(r, err))
        return false;
    if (revision->entry)
        return true;
    reconcile_enter(r, PHASE_RENDER);
    return revision_render(r, &inputs, revision, err) || crd_phase_explain_render(r, err);
}

/* Brings the cluster in line with the spec: CRDs first, then the release, then the CRDs that had to
 * wait for it. */
static bool converge(Reconcile *r, Error *err)
{
    SCOPED(Revision) revision = {0};
    if ((history_latest(r) && !finalizer_add(r, err)) || !prepare_revision(r, &revision, err))
        return false;

    reconcile_enter(r, PHASE_CRDS);
    if (!crd_phase_run(r, &revision, err) ||
        (revision.is_new && !revision_store(r, &revision, err)))
        return false;
    /* Others go by this release's status, so it has to be current before they get the CRDs. */
    if (r->locked.count &&
        !json_equal(json_at(r->status, "crds", "items"),
                    json_at(r->saved_status, "crds", "items")) &&
        !status_save(r, err))
        return false;
    reconcile_unlock(r);
    crd_bundle_clear(&revision.bundle);

    reconcile_enter(r, PHASE_RELEASE);
    return release_phase_run(r, &revision, err) && crds_retire_dropped(r, err) &&
           crds_migrate_converted(r, err);
}

static Milliseconds earliest(Milliseconds a, Milliseconds b)
{
    return a < b ? a : b;
}

static JobOutcome conclude(Reconcile *r, const Error *failure, Milliseconds took)
{
    SCOPED(Error) err = {0};
    if (failure && (failure->kind == ERROR_CANCELLED || r->postponed)) {
        /* Keeps the stage that was reached. To wait for its turn is no news by itself. */
        bool is_news = !r->postponed || !json_equal(json_at(r->status, "history"),
                                                    json_at(r->saved_status, "history"));
        if (is_news && !loop_is_stopping())
            status_progress(r, NULL, "Starting again: %s", failure->message);
        return (JobOutcome){false, 0};
    }
    if (!status_conclude(r, failure, &err)) {
        if (err.kind != ERROR_CANCELLED)
            log_warning("status not written", "release", r->spec->key, "error", err.message);
        return try_again;
    }
    Milliseconds interval = r->spec->interval > SECONDS(1) ? r->spec->interval : SECONDS(1);
    if (!failure || r->reason == REASON_ROLLED_BACK)
        return (JobOutcome){false, earliest(interval, r->come_back)};
    Milliseconds patience = reason_patience(r->reason);
    if (r->reason == REASON_CRD_CHANGE_UNSAFE && took * DUTY_DIVISOR > patience)
        patience = took * DUTY_DIVISOR;
    return (JobOutcome){true, earliest(interval, patience)};
}

/* From the server's cache, once that has caught up with the registry. */
static bool fetch(Operator *shared, const char *key, Json **resource, Error *err)
{
    const Peer *peer = registry_find(&shared->registry, key);
    if (!peer || !peer->selected)
        return true;
    AUTO(char) path =
        kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, peer->spec->namespace, peer->spec->name);
    AUTO(char) version = text_format("%" PRIu64, peer->resource_version);
    kube_path_add(&path, "resourceVersion", version);
    return kube_find(shared->kube, path, 0, resource, err);
}

static JobOutcome run_pass(Reconcile *r, Milliseconds started)
{
    SCOPED(Error) err = {0};
    finalizer_recover_history(r);
    if (json_at(r->resource, "metadata", "deletionTimestamp")) {
        reconcile_enter(r, PHASE_UNINSTALL);
        if (finalizer_is_on(r) && !uninstall_run(r, &err))
            return conclude(r, &err, 0);
    } else if (!r->spec->suspend) {
        bool converged = converge(r, &err);
        return conclude(r, converged ? NULL : &err, clock_now() - started);
    } else if (!status_save(r, NULL)) {
        return try_again;
    }
    r->reason = REASON_SUCCEEDED;
    return finished;
}

JobOutcome reconcile(Operator *shared, Job *job)
{
    Milliseconds started = clock_now();
    SCOPED(Error) err = {0};
    AUTO(Json) resource = NULL;
    if (!fetch(shared, job->key, &resource, &err)) {
        if (err.kind != ERROR_CANCELLED)
            log_warning("release not read", "release", job->key, "error", err.message);
        return try_again;
    }
    if (!resource || !selector_matches(shared->selector, json_at(resource, "metadata", "labels")))
        return finished;

    AUTO(Reconcile) r = reconcile_new(shared, job, TAKE(resource));
    JobOutcome outcome = run_pass(r, started);
    shared->tally.reconciles[r->reason]++;
    shared->tally.reconcile_time += clock_now() - started;
    log_debug("reconciled", "release", job->key, "reason", reason_name(r->reason));
    return outcome;
}
