#include "deploy/unload.h"

#include "pass/records.h"

void unloaded_record_clear(UnloadedRecord *unloaded)
{
    json_free(unloaded->hooks);
    free(unloaded->resource_version);
}

UnloadedRecord revision_unload(Revision *revision)
{
    AUTO(Record) record = TAKE(revision->record);
    revision_forget_manifest(revision);
    return (UnloadedRecord){.hooks = json_detach(record->content, "hooks"),
                            .resource_version =
                                text_copy(json_text(record->metadata, "resourceVersion"))};
}

static bool load_again(Ledger *ledger, Revision *revision, UnloadedRecord *unloaded, Error *err)
{
    AUTO(Record) record = NULL;
    if (!records_load(ledger, &revision->entry, &record, err))
        return false;
    if (!record || !json_text_is(record->metadata, unloaded->resource_version, "resourceVersion"))
        return error_set_kind(err, ERROR_CANCELLED, "its record has changed during the wait");
    json_set(record->content, "hooks", TAKE(unloaded->hooks));
    revision->record = TAKE(record);
    return true;
}

bool revision_reload(Ledger *ledger, Revision *revision, UnloadedRecord *unloaded, bool waited,
                     Error *err)
{
    if (!waited) {
        if (err->kind != ERROR_CANCELLED)
            load_again(ledger, revision, unloaded, NULL);
        return false;
    }
    if (load_again(ledger, revision, unloaded, err))
        return true;
    HistoryEntry *entry = history_latest(ledger->history);
    if (entry->stage < STAGE_POST_HOOKS)
        entry->stage++;
    return false;
}
