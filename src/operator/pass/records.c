#include "records.h"

#include "digests.h"
#include "keelson/cluster/locate.h"
#include "keelson/renderer/documents.h"
#include "report.h"
#include "secrets.h"
#include "signature.h"

static bool list(Ledger *ledger, KubeFlags flags, Error *err)
{
    record_heads_clear(&ledger->records);
    return record_list(ledger->target, flags, &ledger->records, err);
}

static bool are_as_left(const Ledger *ledger)
{
    const RecordHead *head = record_heads_latest(&ledger->records);
    const HistoryEntry *entry = history_latest(ledger->history);
    if (!head || !entry)
        return !head && !entry;
    return head->revision == entry->revision && text_equal(head->status, RECORD_DEPLOYED) &&
           text_equal(head->owner, ledger->spec->key);
}

bool records_list(Ledger *ledger, Error *err)
{
    return list(ledger, KUBE_CACHED, err) && (are_as_left(ledger) || list(ledger, 0, err));
}

bool records_list_consistently(Ledger *ledger, Error *err)
{
    return list(ledger, 0, err);
}

bool records_load(Ledger *ledger, const HistoryEntry *entry, Record **record, Error *err)
{
    SCOPED(Error) failure = {0};
    AUTO(Record) loaded = record_load(ledger->target, entry->revision, &failure);
    if (!loaded && failure.kind != ERROR_NOT_FOUND && failure.kind != ERROR_INVALID &&
        failure.kind != ERROR_LIMIT)
        return error_move(err, &failure);
    if (loaded)
        secrets_recall(loaded, &ledger->reporter->secrets);
    if (loaded && digests_vouch(ledger, entry->record, record_digest(loaded), loaded))
        *record = TAKE(loaded);
    else if (failure.kind != ERROR_NOT_FOUND)
        report_event(ledger->reporter, EVENT_WARNING, "RecordAltered",
                     "The Helm record of revision %d is not what Keelson stored, and is not used",
                     entry->revision);
    return true;
}

HistoryEntry records_find_entry(const Ledger *ledger, int revision)
{
    if (history_find(ledger->history, revision))
        return entry_copy(history_find(ledger->history, revision));
    VECTOR_EACH (head, &ledger->records) {
        SCOPED(Status) signed_status = {0};
        if (head->revision == revision && signature_read_if_able(ledger, head, &signed_status))
            return TAKE(signed_status.history.items[0]);
    }
    return (HistoryEntry){0};
}

bool records_fail_pending(Ledger *ledger, const char *description, Error *err)
{
    const RecordHead *head = record_heads_latest(&ledger->records);
    const HistoryEntry *entry = head ? history_find(ledger->history, head->revision) : NULL;
    AUTO(Record) record = NULL;
    if (!head || !entry_is_own(entry) || !text_starts_with(head->status, "pending"))
        return true;
    if (!records_load(ledger, entry, &record, err))
        return false;
    if (record)
        record_set_status(record, RECORD_FAILED, description);
    return !record || records_save(ledger, record, entry, err);
}

void records_note_helms(Ledger *ledger, Record *record)
{
    HistoryEntry entry = entry_by_helm(record_revision(record), record_digest(record));
    digests_key_entry(ledger, &entry, record, NULL);
    history_add(ledger->history, entry);
}

bool records_save(Ledger *ledger, Record *record, const HistoryEntry *entry, Error *err)
{
    SCOPED(RecordStamp) stamp = signature_stamp(ledger, ledger->spec->key, entry);
    if (!record_save(ledger->target, record, &stamp, err))
        return false;
    record_heads_note_saved(&ledger->records, record);
    return true;
}

bool records_sign(Ledger *ledger, Error *err)
{
    VECTOR_EACH (head, &ledger->records) {
        const HistoryEntry *entry = history_find(ledger->history, head->revision);
        AUTO(Record) record = NULL;
        if (!entry_is_own(entry) || !signature_is_behind(ledger, head, entry))
            continue;
        if (!records_load(ledger, entry, &record, err))
            return false;
        if (record && !records_save(ledger, record, entry, err))
            return false;
    }
    return true;
}

static bool has_generated_value(const Ledger *ledger, const HistoryEntry *entry, const Json *body)
{
    const char *namespace = json_text(body, "metadata", "namespace");
    AUTO(char) key =
        generated_secret_key(*namespace ? namespace : ledger->target->release.namespace,
                             json_text(body, "metadata", "name"));
    return object_is(body, "", "Secret") && entry_may_hold_generated(entry, key);
}

bool records_collect_objects(Ledger *ledger, int revision, Manifest *objects, Error *err)
{
    VECTOR_EACH (entry, ledger->history) {
        AUTO(Record) record = NULL;
        if (entry->revision < revision && !records_load(ledger, entry, &record, err))
            return false;
        if (!record)
            continue;
        size_t first = objects->count;
        if (!manifest_parse(objects, json_text(record->content, "manifest"), ledger->target->budget,
                            err))
            return false;
        for (size_t i = first; i < objects->count; i++) {
            Object *object = &objects->items[i];
            object->from_predecessor = !entry_is_own(entry) && record_is_helms(record);
            object->has_generated_value = has_generated_value(ledger, entry, object->body);
        }
    }
    return true;
}

/* A revision that failed may list objects that it never got. */
bool records_have_deployed(Ledger *ledger, const char *key, bool *has, Error *err)
{
    const HistoryEntry *deployed = history_find(ledger->history, ledger->reporter->status.revision);
    AUTO(Record) record = NULL;
    SCOPED(Manifest) manifest = {0};
    if (!ledger->has_deployed_keys && entry_is_own(deployed) &&
        !records_load(ledger, deployed, &record, err))
        return false;
    if (record && !manifest_parse(&manifest, json_text(record->content, "manifest"),
                                  ledger->target->budget, err))
        return false;
    manifest_locate(&manifest, ledger->target, NULL);
    manifest_list_keys(&manifest, &ledger->deployed_keys);
    ledger->has_deployed_keys = true;
    *has = text_set_has(&ledger->deployed_keys, key);
    return true;
}

/* Before a takeover there is no history yet, and Helm's deployed record has to do. */
bool records_had_hook(Ledger *ledger, const char *kind, const char *name, bool *had, Error *err)
{
    const RecordHead *deployed = record_heads_deployed(&ledger->records);
    *had = false;
    VECTOR_EACH (head, &ledger->records) {
        const HistoryEntry *entry = history_find(ledger->history, head->revision);
        AUTO(Record) record = NULL;
        if (entry && !records_load(ledger, entry, &record, err))
            return false;
        if (!ledger->history->count && head == deployed &&
            !record_find(ledger->target, head->revision, &record, err))
            return false;
        JSON_EACH (hook, record ? json_at(record->content, "hooks") : NULL)
            *had |= json_text_is(hook, kind, "kind") && json_text_is(hook, name, "name");
    }
    return true;
}

bool records_trim(Ledger *ledger, Error *err)
{
    int latest = history_latest(ledger->history)->revision;
    int count = 1;
    for (size_t i = ledger->records.count; i-- > 0;) {
        RecordHead *head = &ledger->records.items[i];
        count += head->revision < latest;
        bool is_surplus = ledger->spec->max_history > 0 && count > ledger->spec->max_history &&
                          !history_find(ledger->history, head->revision);
        if (is_surplus && !record_delete(ledger->target, head, err))
            return false;
    }
    return true;
}

bool records_parse_with_hooks(const Target *target, const Record *record, Manifest *objects,
                              Error *err)
{
    SCOPED(Buffer) text = {0};
    buffer_append_text(&text, json_text(record->content, "manifest"));
    JSON_EACH (hook, json_at(record->content, "hooks"))
        buffer_printf(&text, "\n---\n%s\n", json_text(hook, "manifest"));
    return manifest_parse(objects, buffer_text(&text), target->budget, err);
}
