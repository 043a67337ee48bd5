#include "unused.h"

#include "decide/read_before.h"
#include "pass/report.h"
#include "pass/secrets.h"

enum {
    NAMED_LIMIT = 10
};

void unused_take(const Reporter *reporter, Revision *revision, const Json *report)
{
    revision->unused = json_copy(json_at(report, "unusedValues"));
    if (!revision->unused)
        return;
    Json *stored = json_ensure_array(revision->record->content, RECORD_UNUSED_VALUES);
    JSON_EACH (value, revision->unused) {
        AUTO(char) path =
            secrets_record_is_abroad(reporter->spec)
                ? secret_texts_hide_in_field(&reporter->secrets, json_text(value, "path"))
                : text_copy(json_text(value, "path"));
        Json *item = json_build("{'path': %s}", path);
        json_set(item, "hint", json_copy(json_at(value, "hint")));
        json_append(stored, item);
    }
}

/* "a.b (did you mean a.c?), d and 3 more"; "" if there are none. */
static char *name_values(const Json *unused, bool read_before)
{
    Buffer names = {0};
    size_t count = 0;
    JSON_EACH (value, unused) {
        if (json_is_true(value, "readBefore") != read_before || ++count > NAMED_LIMIT)
            continue;
        buffer_printf(&names, "%s%s", count > 1 ? ", " : "", json_text(value, "path"));
        if (json_at(value, "hint"))
            buffer_printf(&names, " (did you mean %s?)", json_text(value, "hint"));
    }
    if (count > NAMED_LIMIT)
        buffer_printf(&names, " and %zu more", count - NAMED_LIMIT);
    return buffer_take(&names);
}

bool unused_check(const Target *target, Ledger *ledger, Revision *revision, Error *err)
{
    const RecordHead *head = record_heads_deployed(&ledger->records);
    if (!head || !json_first(revision->unused))
        return true;
    AUTO(Record) deployed = NULL;
    SCOPED(Error) failure = {0};
    if (!record_find(target, head->revision, &deployed, &failure) && failure.kind != ERROR_LIMIT)
        return error_move(err, &failure) || error_wrap(err, "reading the deployed revision");
    if (deployed)
        read_before_mark(revision->unused, deployed->content, revision->record->content);

    AUTO(char) names = name_values(revision->unused, true);
    if (ledger->spec->unused_values != UNUSED_VALUES_FAIL || !*names)
        return true;
    error_set_kind(err, ERROR_INVALID,
                   "the deployed revision reads values that %s %s would not: %s. Move or remove "
                   "them, or set spec.unusedValues: Warn",
                   revision->entry.chart.name, revision->entry.chart.version, names);
    err->cause = CAUSE_LOST_SETTING;
    return reason_give(REASON_VALUES_INVALID, err);
}

char *unused_name_lost(const Revision *revision)
{
    return name_values(revision->unused, true);
}

void unused_announce(Reporter *reporter, const Revision *revision)
{
    AUTO(char) lost = name_values(revision->unused, true);
    AUTO(char) idle = name_values(revision->unused, false);
    if (*lost)
        report_event(reporter, EVENT_WARNING, "UnusedValues",
                     "Revision %d no longer reads values that the one before it read: %s",
                     revision->entry.revision, lost);
    if (*idle)
        report_event(reporter, EVENT_WARNING, "UnusedValues",
                     "Nothing in revision %d reads these values: %s", revision->entry.revision,
                     idle);
}

Json *unused_describe(const Reporter *reporter, const Revision *revision)
{
    const Json *stored = json_at(revision->record->content, RECORD_UNUSED_VALUES);
    Json *described = json_array();
    if (reporter->spec->unused_values == UNUSED_VALUES_IGNORE)
        return described;
    JSON_EACH (value, revision->unused ? revision->unused : stored) {
        Json *item = json_build("{'path': %s, 'readBefore': %b}", json_text(value, "path"),
                                json_is_true(value, "readBefore"));
        json_set(item, "hint", json_copy(json_at(value, "hint")));
        json_append(described, item);
    }
    return described;
}
