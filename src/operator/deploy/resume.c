#include "actions.h"
#include "hook_changes.h"
#include "keelson/execute/execute.h"
#include "pass/records.h"
#include "pass/recovery.h"
#include "planning.h"
#include "retained.h"
#include "revision/bundle_store.h"
#include "state/drift_watch.h"
#include "unload.h"

bool action_run_hooks(Reconcile *r, Revision *revision, Wave wave, Error *err)
{
    Plan *plan = &revision->rollout.plan;
    if (!hooks_may_wait(&plan->desired.hooks, wave_event(wave, plan->desired.purpose)))
        return execute_wave(plan, wave, NULL, err);
    SCOPED(UnloadedRecord) unloaded = revision_unload(revision);
    plan->desired.waves = WAVE_BIT(wave);
    bool waited = execute_wave(plan, wave, NULL, err);
    return revision_reload(&r->ledger, revision, &unloaded, waited, err);
}

static bool run_pre_hooks(Reconcile *r, Revision *revision, Error *err)
{
    drift_watch_stop(r->worker.job->queue, r->worker.job->key);
    return action_run_hooks(r, revision, WAVE_PRE_HOOKS, err);
}

static bool prune(Reconcile *r, Plan *plan, Wave wave, Error *err)
{
    bool pruned = execute_wave(plan, wave, NULL, err);
    retained_note(&r->reporter.status.retained, &r->reporter.secrets, plan);
    return pruned;
}

static bool apply_prune_wait(Reconcile *r, Revision *revision, Error *err)
{
    Plan *plan = &revision->rollout.plan;
    SCOPED(Awaited) awaited = {.is_unwanted = !r->spec->wait};
    action_watch_begin(r, revision);
    if (!execute_wave(plan, WAVE_APPLY, &awaited, err))
        return false;
    if (!prune(r, plan, WAVE_DELETE_CUSTOM, err) || !prune(r, plan, WAVE_DELETE, err))
        return false;
    revision_forget_manifest(revision);
    rollout_forget_looks(&revision->rollout);
    if (!awaited.objects.count)
        return true;
    SCOPED(UnloadedRecord) unloaded = revision_unload(revision);
    bool waited =
        readiness_await(&r->target, &awaited, err) || rollback_accept_unready(&r->reporter, err);
    return revision_reload(&r->ledger, revision, &unloaded, waited, err);
}

static bool run_post_hooks(Reconcile *r, Revision *revision, Error *err)
{
    return hook_changes_run(r, revision, WAVE_POST_HOOKS, err);
}

static bool (*const stages[])(Reconcile *, Revision *, Error *) = {
    [STAGE_PRE_HOOKS] = run_pre_hooks,
    [STAGE_APPLY] = apply_prune_wait,
    [STAGE_POST_HOOKS] = run_post_hooks,
};

static bool supersede_older(Reconcile *r, int revision, Error *err)
{
    VECTOR_EACH (head, &r->ledger.records) {
        bool was_deployed = text_equal(head->status, RECORD_DEPLOYED);
        if (head->revision >= revision ||
            !(was_deployed || text_starts_with(head->status, "pending")))
            continue;
        AUTO(Record) older = NULL;
        SCOPED(Error) failure = {0};
        if (!record_find(&r->target, head->revision, &older, &failure) &&
            failure.kind != ERROR_LIMIT)
            return error_move(err, &failure);
        if (!older)
            continue;
        record_set_status(older, was_deployed ? RECORD_SUPERSEDED : RECORD_FAILED,
                          was_deployed ? NULL : "Overtaken by a later revision");
        /* It stays signed, so that a person can go back to it. */
        if (!records_save(&r->ledger, older, history_find(r->ledger.history, head->revision), err))
            return false;
    }
    return true;
}

static char *describe_completion(const HistoryEntry *entry)
{
    if (entry->operation == OPERATION_ROLLBACK)
        return text_format("Rollback to %d", entry->rollback.to);
    return text_copy(entry->operation == OPERATION_INSTALL ? "Install complete"
                                                           : "Upgrade complete");
}

static bool mark_deployed(Reconcile *r, Revision *revision, Error *err)
{
    History *history = &r->reporter.status.history;
    SCOPED(HistoryEntry) entry = entry_copy(history_latest(history));
    entry.stage = r->spec->test && entry.operation != OPERATION_ROLLBACK ? STAGE_TEST : STAGE_DONE;
    entry_forget_failures(&entry);
    AUTO(char) description = describe_completion(&entry);
    record_set_status(revision->record, RECORD_DEPLOYED, description);
    /* Helm 4 goes on by the method in the record, and could not apply these objects server-side. */
    if (r->needs_updates)
        json_set_text(revision->record->content, "apply_method", "csa");
    /* In this order there is always a deployed record. */
    if (!records_save(&r->ledger, revision->record, &entry, err) ||
        !supersede_older(r, entry.revision, err))
        return false;

    bool had_others = history->count > 1;
    r->reporter.status.revision = entry.revision;
    chart_id_replace(&r->reporter.status.chart, entry_deployed_chart(&entry));
    history_add(history, TAKE(entry));
    history_settle(history);
    if (!records_trim(&r->ledger, err))
        return false;
    return !had_others || bundle_store_sweep(&r->target, history, KUBE_CACHED, err);
}

static bool fail_stage(Reconcile *r, const HistoryEntry *entry, Error *err)
{
    if (err->kind == ERROR_CONFLICT)
        return reason_give(REASON_RESOURCE_CONFLICT, err);
    return worker_fail(
        &r->worker,
        entry->operation == OPERATION_INSTALL ? REASON_INSTALL_FAILED : REASON_UPGRADE_FAILED, err);
}

bool action_resume(Reconcile *r, Revision *revision, Error *err)
{
    HistoryEntry *entry = history_latest(&r->reporter.status.history);
    /* A pass may have been cut short between the record and the status. */
    bool is_recorded = text_equal(record_status(revision->record), RECORD_DEPLOYED) &&
                       (entry->stage > STAGE_PRE_HOOKS || recovery_finds_deployed(&r->ledger));
    Stage first = entry->stage == STAGE_NONE ? STAGE_PRE_HOOKS : entry->stage;
    for (Stage stage = first; stage < STAGE_TEST && !is_recorded; stage++) {
        entry->stage = stage;
        if (!planning_deploy(r, revision, stage, NULL, err) ||
            !execute_unblock_ahead(&revision->rollout.plan, err))
            return fail_stage(r, entry, err);
        if (!stages[stage](r, revision, err))
            return fail_stage(r, entry, err);
    }
    return mark_deployed(r, revision, err);
}
