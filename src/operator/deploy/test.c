#include "actions.h"
#include "hook_changes.h"
#include "pass/records.h"
#include "pass/report.h"
#include "planning.h"

static bool run_tests(Reconcile *r, Revision *revision, Error *err)
{
    return planning_deploy(r, revision, STAGE_TEST, NULL, err) &&
           hook_changes_run(r, revision, WAVE_TESTS, err);
}

bool action_test(Reconcile *r, Revision *revision, Error *err)
{
    HistoryEntry *entry = history_latest(&r->reporter.status.history);
    bool passed = !r->spec->test || run_tests(r, revision, err);
    if (passed) {
        entry->stage = STAGE_DONE;
        entry_forget_failures(entry);
    }
    /* `helm status` shows when each test last ran. */
    if (revision->record)
        records_save(&r->ledger, revision->record, entry, NULL);
    return passed || worker_fail(&r->worker, REASON_TEST_FAILED, err);
}

bool action_test_on_command(Reconcile *r, Revision *revision, Error *err)
{
    if (report_find_command(&r->reporter).verb != COMMAND_TEST || !report_owes_answer(&r->reporter))
        return true;
    SCOPED(Error) failure = {0};
    r->reporter.progress = PROGRESS_IN_RECONCILING;
    bool passed = planning_test(r, revision, &failure);
    size_t steps = revision->rollout.plan.changes.steps.count;
    passed = passed && hook_changes_run(r, revision, WAVE_TESTS, &failure);
    rollout_clear(&revision->rollout);
    if (!passed && (error_may_pass(&failure) || !revision->record))
        return error_move(err, &failure);
    records_save(&r->ledger, revision->record, history_latest(r->ledger.history), NULL);
    report_event(&r->reporter, passed ? EVENT_NORMAL : EVENT_WARNING,
                 passed ? "TestPassed" : "TestFailed", "%s",
                 !passed ? failure.message
                 : steps ? "The tests have passed"
                         : "The chart has no tests");
    report_answer(&r->reporter, failure.message);
    return true;
}
