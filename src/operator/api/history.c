#include "history.h"

#include "keelson/base/secret_texts.h"

enum {
    /* Past this many revisions without a success, the oldest failure is forgotten. */
    ENTRY_LIMIT = 20
};

static const char *const operations[] = {"", "install", "upgrade", "rollback", NULL};
static const char *const stages[] = {"", "PreHooks", "Apply", "PostHooks", "Test", "Done", NULL};

static const char *name_operation(int value)
{
    return operations[value];
}

static const char *name_stage(int value)
{
    return stages[value];
}

static const char *name_failure(int value)
{
    if (value == REASON_PROGRESSING)
        return "";
    return value < REASON_COUNT ? reason_name(value) : NULL;
}

const Shape chart_id_shape = SHAPE(ChartId, MEMBER(ChartId, name, "name", MEMBER_TEXT),
                                   MEMBER(ChartId, version, "version", MEMBER_TEXT),
                                   MEMBER(ChartId, digest, "digest", MEMBER_TEXT));

static const Shape rollback_shape =
    SHAPE(Rollback, MEMBER(Rollback, to, "to", MEMBER_INTEGER),
          MEMBER(Rollback, chart, "chart", MEMBER_STRUCT, .shape = &chart_id_shape),
          MEMBER(Rollback, cause, "cause", MEMBER_TEXT),
          MEMBER(Rollback, is_requested, "requested", MEMBER_BOOLEAN));

static const Shape failures_shape =
    SHAPE(Failures, MEMBER(Failures, count, "count", MEMBER_INTEGER),
          MEMBER(Failures, reason, "reason", MEMBER_ENUM, .name_of = name_failure),
          MEMBER(Failures, message, "message", MEMBER_TEXT),
          MEMBER(Failures, retry_at, "retryAt", MEMBER_TEXT));

static const Shape generated_shape =
    SHAPE(Generated, MEMBER(Generated, is_known, "known", MEMBER_BOOLEAN),
          MEMBER(Generated, secrets, "secrets", MEMBER_TEXTS),
          MEMBER(Generated, origins, "origins", MEMBER_TEXT),
          MEMBER(Generated, renew_at, "renewAt", MEMBER_TEXT),
          MEMBER(Generated, is_rotated, "rotated", MEMBER_BOOLEAN));

const Shape history_entry_shape =
    SHAPE(HistoryEntry, MEMBER(HistoryEntry, revision, "revision", MEMBER_INTEGER),
          MEMBER(HistoryEntry, operation, "operation", MEMBER_ENUM, .name_of = name_operation),
          MEMBER(HistoryEntry, stage, "stage", MEMBER_ENUM, .name_of = name_stage),
          MEMBER(HistoryEntry, chart, "chart", MEMBER_STRUCT, .shape = &chart_id_shape),
          MEMBER(HistoryEntry, origin, "origin", MEMBER_TEXT),
          MEMBER(HistoryEntry, inputs, "inputs", MEMBER_TEXT),
          MEMBER(HistoryEntry, apis, "apis", MEMBER_JSON),
          MEMBER(HistoryEntry, record, "record", MEMBER_TEXT),
          MEMBER(HistoryEntry, bundle, "bundle", MEMBER_TEXT),
          MEMBER(HistoryEntry, unrequested, "unrequested", MEMBER_BOOLEAN),
          MEMBER(HistoryEntry, looked_up, "lookedUp", MEMBER_TEXTS),
          MEMBER(HistoryEntry, crds_folder, "crdsFolder", MEMBER_TEXTS),
          MEMBER(HistoryEntry, hook_changes, "hookChanges", MEMBER_JSON),
          MEMBER(HistoryEntry, values_from, "valuesFrom", MEMBER_TEXTS),
          MEMBER(HistoryEntry, matched_patches, "matchedPatches", MEMBER_TEXTS),
          MEMBER(HistoryEntry, request, "request", MEMBER_TEXT),
          MEMBER(HistoryEntry, generated, "generated", MEMBER_STRUCT, .shape = &generated_shape),
          MEMBER(HistoryEntry, rotations, "rotations", MEMBER_TEXTS),
          MEMBER(HistoryEntry, failures, "failures", MEMBER_STRUCT, .shape = &failures_shape),
          MEMBER(HistoryEntry, rollback, "rollback", MEMBER_STRUCT, .shape = &rollback_shape));

void chart_id_clear(ChartId *chart)
{
    shape_clear(&chart_id_shape, chart);
}

void chart_id_replace(ChartId *chart, const ChartId *from)
{
    shape_clear(&chart_id_shape, chart);
    shape_copy(&chart_id_shape, chart, from);
}

HistoryEntry entry_by_helm(int revision, Digest record)
{
    return (HistoryEntry){.revision = revision, .record = text_copy(record.text)};
}

bool entry_is_own(const HistoryEntry *entry)
{
    return entry && entry->operation != OPERATION_BY_HELM;
}

bool entry_is_deployed(const HistoryEntry *entry)
{
    return entry && entry->stage >= STAGE_TEST;
}

bool entry_is_requested_rollback(const HistoryEntry *entry)
{
    return entry && entry->rollback.is_requested;
}

const ChartId *entry_deployed_chart(const HistoryEntry *entry)
{
    return entry->operation == OPERATION_ROLLBACK ? &entry->rollback.chart : &entry->chart;
}

char *generated_secret_key(const char *namespace, const char *name)
{
    return text_format("/Secret/%s/%s", namespace, name);
}

bool entry_may_hold_generated(const HistoryEntry *entry, const char *key)
{
    return !entry->generated.is_known || secret_masks_fit(&entry->generated.secrets, key);
}

time_t entry_renewal_time(const HistoryEntry *entry)
{
    if (!entry_is_deployed(entry) || entry->operation == OPERATION_ROLLBACK)
        return 0;
    return clock_parse_timestamp(text_or_empty(entry->generated.renew_at));
}

void entry_forget_failures(HistoryEntry *entry)
{
    shape_clear(&failures_shape, &entry->failures);
}

HistoryEntry entry_copy(const HistoryEntry *entry)
{
    HistoryEntry copy = {0};
    shape_copy(&history_entry_shape, &copy, entry);
    return copy;
}

void entry_clear(HistoryEntry *entry)
{
    shape_clear(&history_entry_shape, entry);
}

HistoryEntry *history_latest(const History *history)
{
    return history->count ? &history->items[history->count - 1] : NULL;
}

HistoryEntry *history_find(const History *history, int revision)
{
    VECTOR_EACH (entry, history)
        if (entry->revision == revision)
            return entry;
    return NULL;
}

static void remove_at(History *history, size_t index)
{
    HistoryEntry *entry = &history->items[index];
    entry_clear(entry);
    VECTOR_REMOVE(history, entry);
}

void history_add(History *history, HistoryEntry entry)
{
    while (history->count && history_latest(history)->revision >= entry.revision)
        remove_at(history, history->count - 1);
    if (history->count >= ENTRY_LIMIT)
        remove_at(history, 1);
    VECTOR_PUSH(history, entry);
}

void history_settle(History *history)
{
    while (history->count > 1)
        remove_at(history, 0);
}
