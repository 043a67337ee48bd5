#include "keelson/operator/on_call.h"
#include "pass/records.h"
#include "reading.h"

static bool differs(const Record *a, const Record *b, const char *const *path)
{
    const Json *before = json_at_path(a->content, path), *after = json_at_path(b->content, path);
    return !json_equal(before, after) && (json_first(before) || json_first(after));
}

/* Helm's description of an upgrade says nothing of why there was one. */
static const char *find_cause(const Record *record, const Record *before)
{
    const char *description = json_text(record->content, "info", "description");
    if (!before || !text_equal(description, "Upgrade complete"))
        return description;
    bool of_values = differs(before, record, JSON_PATH("config"));
    if (differs(before, record, JSON_PATH("chart", "metadata")))
        return of_values ? "Upgrade to another chart version, with other values"
                         : "Upgrade to another chart version";
    return of_values ? "Upgrade to other values" : "Upgrade with the same chart version and values";
}

static Json *describe(const Record *record, const Record *before)
{
    const Json *chart = json_at(record->content, "chart", "metadata");
    time_t time = clock_parse_timestamp(json_text(record->content, "info", "last_deployed"));
    return json_build("{'revision': %d, 'chart': {'name': %s, 'version': %s}, 'time': %s, "
                      "'status': %s, 'cause': %s}",
                      record_revision(record), json_text(chart, "name"),
                      json_text(chart, "version"), clock_timestamp_of(time).text,
                      record_status(record), find_cause(record, before));
}

Json *on_call_history(Kube *kube, const Json *resource, Error *err)
{
    SCOPED(Reading) reading = {0};
    if (!reading_open(&reading, kube, resource, err))
        return NULL;
    AUTO(Json) revisions = json_array();
    AUTO(Record) before = NULL;
    VECTOR_EACH (head, &reading.r->ledger.records) {
        SCOPED(Error) failure = {0};
        AUTO(Record) record = reading_load(&reading, head->revision, &failure);
        if (!record && failure.kind != ERROR_NOT_FOUND && failure.kind != ERROR_INVALID) {
            error_move(err, &failure);
            return NULL;
        }
        json_append(revisions,
                    record ? describe(record, before)
                           : json_build("{'revision': %d, 'chart': {}, 'status': %s, 'cause': %s}",
                                        head->revision, head->status, failure.message));
        record_free(before);
        before = TAKE(record);
    }
    return reading_hide(&reading, TAKE(revisions));
}

bool on_call_find_earlier(Kube *kube, const Json *resource, int *revision, Error *err)
{
    SCOPED(Reading) reading = {0};
    if (!reading_open(&reading, kube, resource, err))
        return false;
    const Ledger *ledger = &reading.r->ledger;
    const RecordHead *deployed = record_heads_deployed(&ledger->records);
    if (!deployed)
        return error_set(err, "no revision of it has been deployed");
    *revision = deployed->revision;
    if (deployed != record_heads_latest(&ledger->records))
        return true;
    /* A second rollback goes further back, and not to what the first has left. */
    SCOPED(HistoryEntry) entry = records_find_entry(ledger, deployed->revision);
    int current = entry.operation == OPERATION_ROLLBACK ? entry.rollback.to : deployed->revision;
    *revision = 0;
    VECTOR_EACH (head, &ledger->records)
        if (head->revision < current && text_equal(head->status, RECORD_SUPERSEDED))
            *revision = head->revision;
    return *revision ||
           error_set(err, "no revision before %d has a record and was deployed", current);
}
