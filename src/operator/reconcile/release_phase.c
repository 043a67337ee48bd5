#include "reconcile/release_phase.h"

#include "keelson/release/apply.h"
#include "keelson/release/drift.h"
#include "keelson/release/hooks.h"
#include "keelson/release/removal.h"
#include "reconcile/history.h"
#include "reconcile/redact.h"
#include "reconcile/status.h"

char *release_occasion(const Reconcile *r, const Json *entry)
{
    return text_format("%s/%d", json_text(r->resource, "metadata", "uid"), entry_revision(entry));
}

static bool run_hooks(Reconcile *r, Revision *revision, const char *when, const char *what,
                      Error *err)
{
    AUTO(char) event = text_format("%s%s", when, what);
    AUTO(char) occasion = release_occasion(r, revision->entry);
    return hooks_run(&r->release, json_at(revision->record->content, "hooks"), event, occasion,
                     err);
}

static bool run_pre_hooks(Reconcile *r, Revision *revision, Error *err)
{
    return apply_if_absent(&r->release, &revision->beside_crds, err) &&
           run_hooks(r, revision, "pre-", json_text(revision->entry, "operation"), err);
}

static bool prune(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Manifest) old = {0};
    SCOPED(TextList) crds = {0};
    if (!history_collect_objects(r, entry_revision(revision->entry), &old, err))
        return false;
    if (old.count)
        crd_index_names(&r->shared->crds, NULL, &crds);
    Removal removal = {&r->release, &crds, false};
    return removal_delete_custom(&removal, &old, &revision->manifest, err) &&
           removal_delete_rest(&removal, &old, &revision->manifest, err);
}

static bool apply_prune_wait(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(TextList) awaited = {0};
    if (!revision_parse(r, revision, err) ||
        !apply_manifest(&r->release, &revision->manifest, &awaited, err) ||
        !prune(r, revision, err))
        return false;
    manifest_clear(&revision->manifest);
    revision->parsed = false;
    return !r->spec->wait || readiness_await(&r->release, &awaited, err);
}

static bool run_post_hooks(Reconcile *r, Revision *revision, Error *err)
{
    return run_hooks(r, revision, "post-", json_text(revision->entry, "operation"), err);
}

static bool (*const stages[])(Reconcile *, Revision *, Error *) = {
    [STAGE_PRE_HOOKS] = run_pre_hooks,
    [STAGE_APPLY] = apply_prune_wait,
    [STAGE_POST_HOOKS] = run_post_hooks,
};

static bool supersede_older(Reconcile *r, const Revision *revision, Error *err)
{
    VECTOR_EACH (head, &r->records) {
        bool was_deployed = text_equal(head->status, RECORD_DEPLOYED);
        if (head->revision >= entry_revision(revision->entry) ||
            !(was_deployed || text_starts_with(head->status, "pending")))
            continue;
        AUTO(Record) older = NULL;
        SCOPED(Error) failure = {0};
        if (!record_find(&r->release, head->revision, &older, &failure) &&
            failure.kind != ERROR_LIMIT)
            return error_move(err, &failure);
        if (!older)
            continue;
        record_set_status(older, was_deployed ? RECORD_SUPERSEDED : RECORD_FAILED,
                          was_deployed ? NULL : "Overtaken by a later revision");
        if (!history_save_record(r, older, err))
            return false;
    }
    return true;
}

static bool mark_deployed(Reconcile *r, Revision *revision, Error *err)
{
    const Json *rollback = json_at(revision->entry, "rollback");
    AUTO(char) description =
        rollback
            ? text_format("Rollback to %d", (int)json_integer(rollback, "to"))
            : text_copy(json_text_is(revision->entry, "install", "operation") ? "Install complete"
                                                                              : "Upgrade complete");
    bool had_others = json_count(json_at(r->status, "history")) > 1;
    record_set_status(revision->record, RECORD_DEPLOYED, description);
    /* In this order there is always a deployed record. */
    if (!history_save_record(r, revision->record, err) || !supersede_older(r, revision, err))
        return false;

    entry_set_stage(revision->entry, rollback ? STAGE_DONE : STAGE_TEST);
    json_set(r->status, "revision", json_number(entry_revision(revision->entry)));
    json_set(r->status, "chart",
             json_copy(json_at(rollback ? rollback : revision->entry, "chart")));
    history_settle(r);
    return history_trim_records(r, err) && (!had_others || revision_sweep_bundles(r, err));
}

static bool mark_failed(Reconcile *r, Revision *revision, Error *err)
{
    bool installing = json_text_is(revision->entry, "install", "operation");
    reconcile_fail(r,
                   err->kind == ERROR_CONFLICT ? REASON_RESOURCE_CONFLICT
                   : installing                ? REASON_INSTALL_FAILED
                                               : REASON_UPGRADE_FAILED,
                   err);
    if (r->reason == REASON_PROGRESSING ||
        text_equal(record_status(revision->record), RECORD_FAILED))
        return false;
    AUTO(char) cause = redact(&r->secrets, err->message);
    record_set_status(revision->record, RECORD_FAILED, cause);
    history_save_record(r, revision->record, NULL);
    return false;
}

static bool deploy(Reconcile *r, Revision *revision, Error *err)
{
    bool recorded = text_equal(record_status(revision->record), RECORD_DEPLOYED) &&
                    entry_stage(revision->entry) > STAGE_PRE_HOOKS;
    for (Stage stage = entry_stage(revision->entry); stage < STAGE_TEST && !recorded; stage++) {
        entry_set_stage(revision->entry, stage);
        if (!stages[stage](r, revision, err))
            return mark_failed(r, revision, err);
    }
    return mark_deployed(r, revision, err);
}

/* Makes a new revision of the deployed one's content. The CRDs stay as the failed one left them. */
static bool roll_back(Reconcile *r, Revision *revision, Error *err)
{
    const Json *good = history_find(r, (int)json_integer(r->status, "revision"));
    AUTO(Record) record = NULL;
    if (!r->spec->rolls_back || r->reason != REASON_UPGRADE_FAILED ||
        json_at(revision->entry, "rollback") || !entry_is_own(good) ||
        !history_load_record(r, good, &record, NULL) || !record)
        return false;

    AUTO(char) redacted = redact(&r->secrets, err->message);
    AUTO(char) cause = text_printable(redacted, 2000);
    reconcile_event(r, EVENT_WARNING, reason_name(r->reason), "%s", cause);
    Json *entry = json_copy(revision->entry);
    json_set(entry, "revision", json_number(entry_revision(entry) + 1));
    json_set_text(entry, "operation", "rollback");
    json_set_text(entry, "record", json_text(good, "record"));
    json_set(entry, "rollback",
             json_build("{'to': %d, 'chart': %j, 'cause': %s}", entry_revision(good),
                        json_at(r->status, "chart"), cause));
    entry_set_stage(entry, STAGE_PRE_HOOKS);
    record_renumber(record, entry_revision(entry));
    record_set_status(record, "pending-rollback", "Rolling back");

    revision_clear(revision);
    *revision = (Revision){history_add(r, entry), .record = TAKE(record)};
    r->reason = REASON_PROGRESSING;
    r->retrying = false;
    return status_progress(r, err, "Rolling back: %s", cause) &&
           history_save_record(r, revision->record, err) && history_list_records(r, err) &&
           deploy(r, revision, err);
}

static bool run_tests(Reconcile *r, Revision *revision, Error *err)
{
    if (r->spec->test) {
        bool passed = run_hooks(r, revision, "", "test", err);
        history_save_record(r, revision->record, NULL);
        if (!passed)
            return reconcile_fail(r, REASON_TEST_FAILED, err);
    }
    entry_set_stage(revision->entry, STAGE_DONE);
    return true;
}

static bool check_drift(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(TextList) drifted = {0};
    bool corrects = r->spec->drift == DRIFT_CORRECT;
    if (r->spec->drift != DRIFT_IGNORE &&
        !(revision_parse(r, revision, err) &&
          drift_check(&r->release, &revision->manifest, corrects, &drifted, err))) {
        error_wrap(err, "checking for drift");
        return reconcile_fail(
            r, err->kind == ERROR_CONFLICT ? REASON_RESOURCE_CONFLICT : REASON_UPGRADE_FAILED, err);
    }
    AUTO(char) objects = text_list_join(&drifted, "; ");
    bool is_news = status_set_drift(r, corrects ? "" : objects);
    if (drifted.count && (corrects || is_news))
        reconcile_event(r, EVENT_WARNING, corrects ? "DriftCorrected" : "DriftDetected", "%s",
                        objects);
    return true;
}

static bool is_retry(const Reconcile *r, const Revision *revision)
{
    const Json *ready = json_find(json_at(r->status, "conditions"), "type", CONDITION_READY);
    bool same_generation = json_equal(json_at(ready, "observedGeneration"),
                                      json_at(r->resource, "metadata", "generation"));
    return same_generation && (text_equal(record_status(revision->record), RECORD_FAILED)
                                   ? text_ends_with(json_text(ready, "reason"), "Failed")
                                   : json_text_is(ready, "TestFailed", "reason"));
}

bool release_phase_run(Reconcile *r, Revision *revision, Error *err)
{
    Stage stage = entry_stage(revision->entry);
    r->retrying = stage < STAGE_DONE && is_retry(r, revision);
    if (stage < STAGE_TEST) {
        status_set_drift(r, "");
        if (!deploy(r, revision, err) && !roll_back(r, revision, err))
            return status_fail_condition(r, CONDITION_RELEASED, err);
    }
    const Json *chart = json_at(r->status, "chart");
    AUTO(char) deployed =
        text_format("Revision %d is deployed: %s %s", entry_revision(revision->entry),
                    json_text(chart, "name"), json_text(chart, "version"));
    status_set_condition(r, CONDITION_RELEASED, REASON_SUCCEEDED, deployed);
    if (entry_stage(revision->entry) == STAGE_TEST && !run_tests(r, revision, err))
        return false;
    if (stage == STAGE_DONE && !check_drift(r, revision, err))
        return false;

    const Json *rollback = json_at(revision->entry, "rollback");
    if (!rollback)
        return true;
    error_set(err,
              "the upgrade to %s failed and was rolled back: %s. Change the spec, or annotate "
              "with " ANNOTATION_RECONCILE " to try again",
              json_text(revision->entry, "chart", "version"), json_text(rollback, "cause"));
    reconcile_fail(r, REASON_ROLLED_BACK, err);
    return status_fail_condition(r, CONDITION_RELEASED, err);
}
