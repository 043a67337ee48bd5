#include "going_back.h"

#include "deploy/actions.h"
#include "deploy/release_phase.h"
#include "pass/report.h"

static bool is_asked(const Reporter *reporter)
{
    return report_find_command(reporter).verb == COMMAND_ROLL_BACK && report_owes_answer(reporter);
}

static bool is_under_way(const HistoryEntry *latest)
{
    return entry_is_requested_rollback(latest) && !entry_is_deployed(latest) &&
           !latest->failures.count;
}

bool going_back_is_due(const Reporter *reporter)
{
    return is_asked(reporter) || is_under_way(history_latest(&reporter->status.history));
}

/* 0 for none. A pass may have been cut short between the status and the record. */
static int find_goal(const Ledger *ledger)
{
    const HistoryEntry *latest = history_latest(ledger->history);
    const RecordHead *head = record_heads_latest(&ledger->records);
    if (is_asked(ledger->reporter))
        return report_find_command(ledger->reporter).to;
    return is_under_way(latest) && head && head->revision < latest->revision ? latest->rollback.to
                                                                             : 0;
}

bool going_back_begin(Ledger *ledger, Revision *revision, Error *err)
{
    AUTO(char) obstacle = NULL;
    int goal = find_goal(ledger);
    if (goal && !rollback_prepare(ledger, goal, revision, &obstacle, err))
        return error_wrap(err, "rolling back to revision %d", goal);
    if (!obstacle)
        return true;
    report_event(ledger->reporter, EVENT_WARNING, "RollbackRefused", "%s", obstacle);
    if (!is_asked(ledger->reporter))
        history_latest(ledger->history)->rollback.is_requested = false;
    report_answer(ledger->reporter, obstacle);
    ledger->reporter->progress = PROGRESS_NOWHERE;
    return error_set_kind(err, ERROR_CANCELLED, "%s", obstacle);
}

bool going_back_observe_helm(Ledger *ledger, ReleaseObservation *seen, ChartId *chart, Error *err)
{
    AUTO(Record) record = NULL;
    if (!entry_is_own(seen->latest) || seen->latest_record <= seen->latest->revision ||
        seen->uninstalled)
        return true;
    if (!record_find(ledger->target, seen->latest_record, &record, err))
        return error_wrap(err, "reading the latest revision");
    if (!record || !record_is_rollback(record))
        return true;
    seen->rolled_back_by_helm = true;
    text_replace(&chart->name, json_text(record->content, "chart", "metadata", "name"));
    text_replace(&chart->version, json_text(record->content, "chart", "metadata", "version"));
    return true;
}

bool going_back_leave_alone(Reporter *reporter, const ReleaseObservation *seen,
                            const ChartId *chart, Error *err)
{
    if (seen->rolled_back_by_helm) {
        chart_id_replace(&reporter->status.chart, chart);
        error_set(err, "Helm has rolled it back to %s %s, as revision %d. " STAYS_BACK, chart->name,
                  chart->version, seen->latest_record);
    } else {
        error_set(err,
                  "it was rolled back to revision %d. Its record is altered, so drift is not "
                  "repaired. " STAYS_BACK,
                  seen->latest->rollback.to);
    }
    reason_give(REASON_ROLLED_BACK, err);
    return report_failure(reporter, CONDITION_RELEASED, err);
}
