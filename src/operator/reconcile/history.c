#include "reconcile/history.h"

enum {
    /* Past this many revisions without a success, the oldest failure is forgotten. */
    ENTRY_LIMIT = 20
};

static const char *const stage_names[] = {"PreHooks", "Apply", "PostHooks", "Test", "Done"};

Stage entry_stage(const Json *entry)
{
    for (size_t i = 0; i < LENGTH(stage_names); i++)
        if (json_text_is(entry, stage_names[i], "stage"))
            return (Stage)i;
    return STAGE_PRE_HOOKS;
}

void entry_set_stage(Json *entry, Stage stage)
{
    json_set_text(entry, "stage", stage_names[stage]);
}

int entry_revision(const Json *entry)
{
    return (int)json_integer(entry, "revision");
}

bool entry_is_own(const Json *entry)
{
    return json_at(entry, "inputs") != NULL;
}

Json *history_latest(const Reconcile *r)
{
    Json *latest = NULL;
    JSON_EACH (entry, json_at(r->status, "history"))
        latest = entry;
    return latest;
}

Json *history_find(const Reconcile *r, int revision)
{
    JSON_EACH (entry, json_at(r->status, "history"))
        if (entry_revision(entry) == revision)
            return entry;
    return NULL;
}

Json *history_add(Reconcile *r, Json *entry)
{
    Json *history = json_ensure_array(r->status, "history");
    while (json_first(history) && entry_revision(history_latest(r)) >= entry_revision(entry))
        json_remove_item(history, history_latest(r));
    if (json_count(history) >= ENTRY_LIMIT)
        json_remove_item(history, json_next(json_first(history)));
    json_append(history, entry);
    return entry;
}

void history_settle(Reconcile *r)
{
    Json *history = json_at(r->status, "history");
    while (json_count(history) > 1)
        json_free(json_shift(history));
}

bool history_load_record(Reconcile *r, const Json *entry, Record **record, Error *err)
{
    SCOPED(Error) failure = {0};
    AUTO(Record) loaded = record_load(&r->release, entry_revision(entry), &failure);
    if (!loaded && failure.kind != ERROR_NOT_FOUND && failure.kind != ERROR_INVALID &&
        failure.kind != ERROR_LIMIT)
        return error_move(err, &failure);
    if (loaded && json_text_is(entry, record_digest(loaded).text, "record"))
        *record = TAKE(loaded);
    else if (failure.kind != ERROR_NOT_FOUND)
        reconcile_event(
            r, EVENT_WARNING, "RecordAltered",
            "The Helm record of revision %d is not what Keelson stored, and is not used",
            entry_revision(entry));
    return true;
}

bool history_save_record(Reconcile *r, Record *record, Error *err)
{
    if (!record_save(&r->release, record, r->spec->key, err))
        return false;
    record_heads_note_saved(&r->records, record);
    return true;
}

bool history_collect_objects(Reconcile *r, int revision, Manifest *objects, Error *err)
{
    JSON_EACH (entry, json_at(r->status, "history")) {
        AUTO(Record) record = NULL;
        if (entry_revision(entry) < revision && !history_load_record(r, entry, &record, err))
            return false;
        if (record &&
            !manifest_parse(objects, &r->release, json_text(record->content, "manifest"), err))
            return false;
    }
    return true;
}

bool history_trim_records(Reconcile *r, Error *err)
{
    int latest = entry_revision(history_latest(r));
    int count = 1;
    for (size_t i = r->records.count; i-- > 0;) {
        int revision = r->records.items[i].revision;
        count += revision < latest;
        if (count > r->spec->max_history && r->spec->max_history > 0 &&
            !history_find(r, revision) && !record_delete(&r->release, &r->records.items[i], err))
            return false;
    }
    return true;
}

static bool list_records(Reconcile *r, KubeFlags flags, Error *err)
{
    record_heads_clear(&r->records);
    return record_list(&r->release, flags, &r->records, err);
}

static bool records_are_as_left(const Reconcile *r)
{
    const RecordHead *latest = record_heads_latest(&r->records);
    if (!latest)
        return !history_latest(r);
    return latest->revision == entry_revision(history_latest(r)) &&
           text_equal(latest->status, RECORD_DEPLOYED) && text_equal(latest->owner, r->spec->key);
}

/* The server's cache will do if it shows what the status expects: a change that it has yet to show
 * is like one made just after the list, which the preconditions catch. An uninstall has no later
 * pass to rely on. */
bool history_list_records(Reconcile *r, Error *err)
{
    if (r->phase == PHASE_UNINSTALL)
        return list_records(r, 0, err);
    return list_records(r, KUBE_CACHED, err) && (records_are_as_left(r) || list_records(r, 0, err));
}
