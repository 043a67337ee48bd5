#include "actions.h"
#include "pass/records.h"
#include "pass/report.h"
#include "revision/bundle_store.h"

enum {
    FAILURE_LIMIT = 1000
};

/* It keeps the failed upgrade's inputs and bundle, so that the same upgrade is not made again. */
static HistoryEntry make_entry(const HistoryEntry *failed, const HistoryEntry *good)
{
    HistoryEntry entry = entry_copy(failed);
    SCOPED(HistoryEntry) content = entry_copy(good);
    entry.revision++;
    entry.operation = OPERATION_ROLLBACK;
    entry.stage = STAGE_PRE_HOOKS;
    entry.unrequested = false;
    text_replace(&entry.record, good->record);
    json_free(TAKE(entry.hook_changes));
    text_list_clear(&entry.looked_up);
    text_list_clear(&entry.crds_folder);
    text_list_clear(&entry.values_from);
    text_list_clear(&entry.matched_patches);
    entry.values_from = TAKE(content.values_from);
    entry.matched_patches = TAKE(content.matched_patches);
    entry.looked_up = TAKE(content.looked_up);
    entry.crds_folder = TAKE(content.crds_folder);
    Generated of_failed = entry.generated;
    entry.generated = content.generated;
    content.generated = of_failed;
    entry.rollback.to = good->revision;
    text_replace(&entry.rollback.cause, entry.failures.message);
    chart_id_replace(&entry.rollback.chart, entry_deployed_chart(good));
    entry_forget_failures(&entry);
    return entry;
}

static bool load_deployed(Ledger *ledger, const HistoryEntry *good, Record **record,
                          char **obstacle, Error *err)
{
    if (!entry_is_own(good)) {
        *obstacle = text_copy("Keelson did not make the revision that it took over, and applies "
                              "only records that it can vouch for");
        return true;
    }
    if (!records_load(ledger, good, record, err))
        return false;
    if (!*record)
        *obstacle = text_format("the record of revision %d is gone or altered", good->revision);
    return true;
}

static void begin_revision(Revision *revision, HistoryEntry entry, Record *record)
{
    *revision = (Revision){.entry = entry, .record = record};
    record_renumber(record, entry.revision);
    record_set_status(record, "pending-rollback", "Rolling back");
}

bool rollback_prepare(Ledger *ledger, int to, Revision *revision, char **obstacle, Error *err)
{
    const HistoryEntry *latest = history_latest(ledger->history);
    SCOPED(HistoryEntry) good = records_find_entry(ledger, to);
    AUTO(Record) record = NULL;
    if (!entry_is_own(latest) || !entry_is_own(&good) || !ledger->records.count) {
        *obstacle = text_format("revision %d has no record that Keelson has signed. If `keelson "
                                "history` lists it, `helm rollback` can go back to it with your "
                                "rights, and Keelson then leaves the release there",
                                to);
        return true;
    }
    if (!load_deployed(ledger, &good, &record, obstacle, err))
        return false;
    if (!record)
        return true;

    HistoryEntry entry = make_entry(latest, &good);
    entry.revision = record_heads_latest(&ledger->records)->revision + 1;
    entry.rollback.is_requested = true;
    free(TAKE(entry.rollback.cause));
    free(entry.request);
    entry.request = release_request(ledger->reporter->home->resource);
    begin_revision(revision, entry, TAKE(record));
    bool is_intact = false;
    if (!bundle_store_load(ledger->target, latest, &revision->bundle, &is_intact, err))
        return false;
    if (!is_intact) {
        *obstacle =
            text_format("the CRD bundle of revision %d is gone or altered", latest->revision);
        revision_clear(revision);
    }
    return true;
}

bool action_roll_back(Ledger *ledger, Reporter *reporter, Revision *revision, char **obstacle,
                      Error *err)
{
    History *history = ledger->history;
    const HistoryEntry *failed = history_latest(history);
    const HistoryEntry *good = history_find(history, reporter->status.revision);
    AUTO(Record) record = NULL;
    if (!load_deployed(ledger, good, &record, obstacle, err))
        return false;
    if (!record)
        return true;

    report_event(reporter, EVENT_WARNING, reason_name(failed->failures.reason), "%s",
                 text_or_empty(failed->failures.message));
    revision_clear(revision);
    begin_revision(revision, make_entry(failed, good), TAKE(record));
    history_add(history, entry_copy(&revision->entry));
    reporter->progress = PROGRESS_IN_READY;
    if (!report_progress(reporter, err, "Rolling back: %s",
                         text_or_empty(revision->entry.rollback.cause)))
        return false;
    return records_save(ledger, revision->record, &revision->entry, err) &&
           records_list(ledger, err);
}

bool rollback_accept_unready(Reporter *reporter, Error *err)
{
    HistoryEntry *entry = history_latest(&reporter->status.history);
    if (entry->operation != OPERATION_ROLLBACK || err->kind != ERROR_FAILED)
        return false;
    AUTO(char) redacted = secret_texts_hide(&reporter->secrets, err->message);
    AUTO(char) failure = text_printable(redacted, FAILURE_LIMIT);
    const char *earlier = text_or_empty(entry->rollback.cause);
    AUTO(char) cause =
        text_format("%s%sAfter the rollback: %s", earlier, *earlier ? ". " : "", failure);
    text_replace(&entry->rollback.cause, cause);
    error_clear(err);
    return true;
}
