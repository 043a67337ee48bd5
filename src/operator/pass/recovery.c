#include "recovery.h"

#include <stdlib.h>
#include <time.h>

#include "finalizer.h"
#include "records.h"
#include "report.h"
#include "signature.h"

static void take_signed(Ledger *ledger, Status *signed_status)
{
    HistoryEntry entry = TAKE(signed_status->history.items[0]);
    /* The generation starts anew, which is no request to try again. */
    if (entry.request) {
        free(entry.request);
        entry.request = release_request(ledger->reporter->home->resource);
    }
    bool is_deployed = entry_is_deployed(&entry);
    if (is_deployed) {
        ledger->reporter->status.revision = entry.revision;
        chart_id_replace(&ledger->reporter->status.chart, entry_deployed_chart(&entry));
    }
    history_add(ledger->history, entry);
    if (is_deployed)
        history_settle(ledger->history);
    retained_objects_clear(&ledger->reporter->status.retained);
    ledger->reporter->status.retained = TAKE(signed_status->retained);
}

/* Records that Helm made before Keelson's first revision was deployed are still to be pruned by. */
static bool note_unsigned(Ledger *ledger, const RecordHead *head, Error *err)
{
    AUTO(Record) record = NULL;
    if (!record_find(ledger->target, head->revision, &record, err))
        return false;
    if (record)
        records_note_helms(ledger, record);
    return true;
}

static bool is_signed(const Ledger *ledger, const RecordHead *head)
{
    SCOPED(Status) signed_status = {0};
    return head && signature_read(ledger, head, &signed_status) == SIGNATURE_VALID;
}

static bool recover_signed(Ledger *ledger, Error *err)
{
    const RecordHead *deployed = record_heads_deployed(&ledger->records);
    if (!is_signed(ledger, record_heads_latest(&ledger->records)))
        return true;
    VECTOR_EACH (head, &ledger->records) {
        SCOPED(Status) signed_status = {0};
        if (deployed && head->revision < deployed->revision)
            continue;
        if (signature_read(ledger, head, &signed_status) == SIGNATURE_VALID)
            take_signed(ledger, &signed_status);
        else if (!note_unsigned(ledger, head, err))
            return false;
    }
    return true;
}

/* A finalizer with neither a status nor the annotation that would explain it is from a backup. */
static bool is_being_restored(const Ledger *ledger)
{
    time_t created = clock_parse_timestamp(
        json_text(ledger->reporter->home->resource, "metadata", "creationTimestamp"));
    const RecordHead *latest = record_heads_latest(&ledger->records);
    SCOPED(Status) signed_status = {0};
    if (llabs(time(NULL) - created) >= ledger->restore_seconds)
        return false;
    if (latest)
        return signature_read(ledger, latest, &signed_status) == SIGNATURE_UNKNOWN_KEY;
    return ledger->came_bare;
}

static bool look(Ledger *ledger, Error *err)
{
    if (!recover_signed(ledger, err)) {
        status_clear(&ledger->reporter->status);
        ledger->reporter->status = status_read(ledger->reporter->saved.json);
        return false;
    }
    bool is_own_first_pass =
        finalizer_carries_history(ledger->reporter->home) && ledger->history->count <= 1;
    if (ledger->history->count && !is_own_first_pass)
        report_event(ledger->reporter, EVENT_NORMAL, "Recovered",
                     "Carrying on from revision %d, whose record is signed for this ChartRelease",
                     history_latest(ledger->history)->revision);
    if (!ledger->history->count)
        finalizer_recover_history(ledger->reporter);
    return true;
}

bool recovery_run(Ledger *ledger, Worker *worker, Error *err)
{
    if (!ledger->history->count && !look(ledger, err))
        return false;
    while (!ledger->history->count && is_being_restored(ledger)) {
        if (!worker_pause(worker, SECONDS(1), err) ||
            !signing_keys_refresh(&ledger->reporter->home->shared->signing_keys,
                                  ledger->reporter->home->shared->home.kube, err))
            return false;
        if (!records_list_consistently(ledger, err) || !look(ledger, err))
            return false;
    }
    return true;
}

bool recovery_finds_deployed(const Ledger *ledger)
{
    const RecordHead *head = record_heads_latest(&ledger->records);
    const HistoryEntry *entry = history_latest(ledger->history);
    SCOPED(Status) signed_status = {0};
    if (!head || head->revision != entry->revision || !text_equal(head->status, RECORD_DEPLOYED) ||
        signature_read(ledger, head, &signed_status) != SIGNATURE_VALID)
        return false;
    const HistoryEntry *signed_entry = signed_status.history.items;
    return entry_is_deployed(signed_entry) && text_equal(signed_entry->record, entry->record);
}
