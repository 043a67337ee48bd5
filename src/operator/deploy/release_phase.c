#include "release_phase.h"

#include <time.h>

#include "actions.h"
#include "health.h"
#include "pass/records.h"
#include "pass/report.h"
#include "retained.h"

enum {
    CAUSE_LIMIT = 2000
};

typedef struct {
    Reconcile *r;
    Revision *revision;
    char *request;
    int attempted;  /* the last revision that this pass has worked on */
    char *obstacle; /* to a rollback */
    bool needs_new_revision;
} ReleasePhase;

static void release_phase_clear(ReleasePhase *phase)
{
    free(phase->request);
    free(phase->obstacle);
}
DEFINE_SCOPED(ReleasePhase, release_phase_clear)

static HistoryEntry *latest_entry(const ReleasePhase *phase)
{
    return history_latest(&phase->r->reporter.status.history);
}

/* The list of records may be from before this pass stored the revision. */
static ReleaseDecision decide(const ReleasePhase *phase)
{
    ReleaseObservation seen = revision_observe_records(&phase->r->ledger, phase->request);
    seen.latest_record = seen.latest->revision;
    seen.uninstalled = false;
    seen.attempted = phase->attempted == seen.latest->revision;
    seen.cannot_roll_back = phase->obstacle != NULL;
    return release_decide(&seen);
}

static void count_failure(const ReleasePhase *phase, Reason reason, const char *cause)
{
    HistoryEntry *entry = latest_entry(phase);
    Failures *failures = &entry->failures;
    text_replace(&entry->request, phase->request);
    failures->count++;
    failures->reason = reason;
    text_replace(&failures->message, cause);
    time_t delay = (time_t)(release_hook_backoff(failures->count) / SECONDS(1));
    Timestamp later = clock_timestamp_of(time(NULL) + delay);
    text_replace(&failures->retry_at, entry->stage == STAGE_APPLY ? NULL : later.text);
}

/* Tells whether the failure is the revision's own. Any other ends the pass, and costs no retry. */
static bool note_failure(const ReleasePhase *phase, const Error *err)
{
    Reconcile *r = phase->r;
    Record *record = phase->revision->record;
    Reason reason = (Reason)err->reason;
    if (reason == REASON_PROGRESSING)
        return false;
    AUTO(char) redacted = secret_texts_hide(&r->reporter.secrets, err->message);
    AUTO(char) cause = text_printable(redacted, CAUSE_LIMIT);
    if (!reason_is_refusal(reason))
        count_failure(phase, reason, cause);
    bool is_news =
        record && (!reason_is_refusal(reason) || !text_equal(record_status(record), RECORD_FAILED));
    if (is_news && !entry_is_deployed(latest_entry(phase))) {
        record_set_status(record, RECORD_FAILED, cause);
        records_save(&r->ledger, record, latest_entry(phase), NULL);
    }
    return !reason_is_refusal(reason);
}

static void report_deployed(Reporter *reporter)
{
    AUTO(char) message = text_format("Revision %d is deployed: %s %s", reporter->status.revision,
                                     text_or_empty(reporter->status.chart.name),
                                     text_or_empty(reporter->status.chart.version));
    report_condition(reporter, CONDITION_RELEASED, REASON_SUCCEEDED, message);
}

static bool attempt(ReleasePhase *phase, ReleaseDecision decision, Error *err)
{
    Reconcile *r = phase->r;
    HistoryEntry *entry = latest_entry(phase);
    phase->attempted = entry->revision;
    r->reporter.progress = PROGRESS_IN_READY;
    if (decision.state == RELEASE_FAILED)
        report_retry(&r->reporter, &entry->failures);
    else
        entry_forget_failures(entry);

    if (decision.action == ACTION_TEST) {
        report_deployed(&r->reporter);
        return action_test(r, phase->revision, err) || note_failure(phase, err);
    }
    report_drift(&r->reporter, "");
    health_end(r);
    return action_resume(r, phase->revision, err) || note_failure(phase, err);
}

static bool stop(const ReleasePhase *phase, ReleaseState state, Error *err)
{
    Reconcile *r = phase->r;
    const Failures *failures = &latest_entry(phase)->failures;
    r->reporter.outcome.out_of_retries = state == RELEASE_OUT_OF_RETRIES;
    error_set(err, "%s", text_or_empty(failures->message));
    err->reason = (int)failures->reason;
    if (phase->obstacle)
        error_append(err, ". It is not rolled back: %s", phase->obstacle);
    if (state == RELEASE_OUT_OF_RETRIES)
        error_append(err, ". spec.retries allows no further attempt; change the spec, or annotate "
                          "with " ANNOTATION_RECONCILE " to try again");
    else if (failures->retry_at)
        report_come_back(&r->reporter,
                         SECONDS(clock_parse_timestamp(failures->retry_at) - time(NULL)));
    return false;
}

static bool tell_of_rollback(const HistoryEntry *entry, Error *err)
{
    const Rollback *rollback = &entry->rollback;
    const char *cause = text_or_empty(rollback->cause);
    if (rollback->is_requested)
        error_set(err, "it was rolled back to revision %d, %s %s. " STAYS_BACK "%s%s", rollback->to,
                  text_or_empty(rollback->chart.name), text_or_empty(rollback->chart.version),
                  *cause ? ". " : "", cause);
    else
        error_set(err,
                  "the upgrade to %s failed and was rolled back: %s. Change the spec, or annotate "
                  "with " ANNOTATION_RECONCILE " to try again",
                  text_or_empty(entry->chart.version), cause);
    return reason_give(REASON_ROLLED_BACK, err);
}

static bool finish(const ReleasePhase *phase, ReleaseState state, Error *err)
{
    Reconcile *r = phase->r;
    report_deployed(&r->reporter);
    if (!health_begin(r, phase->revision, err))
        return false;
    if (phase->attempted)
        action_watch_arm(r, phase->revision);
    else if (!action_check_drift(r, phase->revision, err))
        return false;
    if (!action_test_on_command(r, phase->revision, err))
        return false;
    /* A requested rollback has not looked at the inputs. */
    if (phase->attempted && entry_is_requested_rollback(latest_entry(phase)))
        report_come_back(&r->reporter, 0);
    return state != RELEASE_ROLLED_BACK || tell_of_rollback(latest_entry(phase), err);
}

static void begin_snapshots(Reconcile *r)
{
    /* What one approval destroys is restored together. */
    AUTO(char) occasion =
        home_occasion(&r->home, history_latest(&r->reporter.status.history)->revision);
    snapshot_series_begin(&r->snapshots, occasion, r->reporter.status.crds.approved.snapshot);
}

static bool run_actions(ReleasePhase *phase, Error *err)
{
    for (;;) {
        ReleaseDecision decision = decide(phase);
        begin_snapshots(phase->r);
        switch (decision.action) {
        case ACTION_RESUME:
        case ACTION_TEST:
            if (!attempt(phase, decision, err))
                return false;
            break;
        case ACTION_ROLL_BACK:
            if (!action_roll_back(&phase->r->ledger, &phase->r->reporter, phase->revision,
                                  &phase->obstacle, err))
                return false;
            break;
        case ACTION_CHECK_DRIFT:
            return finish(phase, decision.state, err);
        case ACTION_STOP:
            return stop(phase, decision.state, err);
        case ACTION_INSTALL:
        case ACTION_UPGRADE:
            phase->needs_new_revision = true;
            return true;
        }
    }
}

bool release_phase_run(Reconcile *r, Revision *revision, bool *needs_new_revision, Error *err)
{
    SCOPED(ReleasePhase) phase = {
        .r = r, .revision = revision, .request = release_request(r->home.resource)};
    bool succeeded = run_actions(&phase, err);
    retained_refresh(&r->reporter.status.retained, &r->target);
    bool is_released = entry_is_deployed(latest_entry(&phase));
    if (!succeeded && (!is_released || err->reason == REASON_ROLLED_BACK))
        report_failure(&r->reporter, CONDITION_RELEASED, err);
    if (phase.needs_new_revision && !is_released)
        report_condition(&r->reporter, CONDITION_RELEASED, REASON_PROGRESSING, ANOTHER_ATTEMPT);
    *needs_new_revision = phase.needs_new_revision;
    return succeeded;
}
