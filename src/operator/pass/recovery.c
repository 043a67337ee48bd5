#include "pass/recovery.h"

#include "pass/finalizer.h"
#include "pass/records.h"
#include "pass/signature.h"

enum {
    /* A backup tool may create the ChartRelease a moment before its records or the key. */
    RESTORE_SECONDS = 10
};

static void take_signed(Reconcile *r, Status *signed_status)
{
    HistoryEntry entry = TAKE(signed_status->history.items[0]);
    /* The generation starts anew, which is no request to try again. */
    if (entry.request) {
        free(entry.request);
        entry.request = release_request(r->resource);
    }
    bool is_deployed = entry_is_deployed(&entry);
    if (is_deployed) {
        r->status.revision = entry.revision;
        chart_id_replace(&r->status.chart, entry_deployed_chart(&entry));
    }
    history_add(&r->status.history, entry);
    if (is_deployed)
        history_settle(&r->status.history);
    retained_objects_clear(&r->status.retained);
    r->status.retained = TAKE(signed_status->retained);
}

/* Records that Helm made before Keelson's first revision was deployed are still to be pruned by. */
static bool note_unsigned(Reconcile *r, const RecordHead *head, Error *err)
{
    AUTO(Record) record = NULL;
    if (!record_find(&r->release, head->revision, &record, err))
        return false;
    if (record)
        history_add(&r->status.history, entry_by_helm(head->revision, record_digest(record)));
    return true;
}

static bool is_signed(const Reconcile *r, const RecordHead *head)
{
    SCOPED(Status) signed_status = {0};
    return head && signature_read(r, head, &signed_status) == SIGNATURE_VALID;
}

static bool recover_signed(Reconcile *r, Error *err)
{
    const RecordHead *deployed = record_heads_deployed(&r->records);
    if (!is_signed(r, record_heads_latest(&r->records)))
        return true;
    VECTOR_EACH (head, &r->records) {
        SCOPED(Status) signed_status = {0};
        if (deployed && head->revision < deployed->revision)
            continue;
        if (signature_read(r, head, &signed_status) == SIGNATURE_VALID)
            take_signed(r, &signed_status);
        else if (!note_unsigned(r, head, err))
            return false;
    }
    return true;
}

/* A finalizer with neither a status nor the annotation that would explain it is from a backup. */
static bool is_being_restored(const Reconcile *r)
{
    time_t created = clock_parse_timestamp(json_text(r->resource, "metadata", "creationTimestamp"));
    const RecordHead *latest = record_heads_latest(&r->records);
    SCOPED(Status) signed_status = {0};
    if (reconcile_is_preview(r) || llabs(time(NULL) - created) >= RESTORE_SECONDS)
        return false;
    if (latest)
        return signature_read(r, latest, &signed_status) == SIGNATURE_UNKNOWN_KEY;
    return finalizer_is_on(r) && !r->status.conditions.count;
}

static bool look(Reconcile *r, Error *err)
{
    if (!recover_signed(r, err)) {
        status_clear(&r->status);
        r->status = status_read(r->saved.json);
        return false;
    }
    bool is_own_first_pass = finalizer_carries_history(r) && r->status.history.count <= 1;
    if (r->status.history.count && !is_own_first_pass)
        reconcile_event(
            r, EVENT_NORMAL, "Recovered",
            "Carrying on from revision %d, whose record is signed for this ChartRelease",
            history_latest(&r->status.history)->revision);
    if (!r->status.history.count)
        finalizer_recover_history(r);
    return true;
}

bool recovery_run(Reconcile *r, Error *err)
{
    if (!r->status.history.count && !look(r, err))
        return false;
    while (!r->status.history.count && is_being_restored(r)) {
        if (!job_pause(r->job, SECONDS(1), err) ||
            !signing_keys_refresh(&r->shared->signing_keys, r->shared->home.kube, err))
            return false;
        if (!records_list_consistently(r, err) || !look(r, err))
            return false;
    }
    return true;
}

bool recovery_finds_deployed(const Reconcile *r)
{
    const RecordHead *head = record_heads_latest(&r->records);
    const HistoryEntry *entry = history_latest(&r->status.history);
    SCOPED(Status) signed_status = {0};
    if (!head || head->revision != entry->revision || !text_equal(head->status, RECORD_DEPLOYED) ||
        signature_read(r, head, &signed_status) != SIGNATURE_VALID)
        return false;
    const HistoryEntry *signed_entry = signed_status.history.items;
    return entry_is_deployed(signed_entry) && text_equal(signed_entry->record, entry->record);
}
