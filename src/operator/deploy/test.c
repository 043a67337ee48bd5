#include "actions.h"
#include "hook_changes.h"
#include "pass/records.h"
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
