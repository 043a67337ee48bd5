#include "generated.h"

#include "decide/renewal.h"
#include "pass/redact.h"
#include "recall.h"

static bool is_rotating(const Ledger *ledger)
{
    return rotation_is_asked(history_latest(ledger->history), ledger->spec->rotate);
}

bool generated_are_renewed(const Ledger *ledger)
{
    return ledger->spec->generated_values == GENERATED_VALUES_RENEW || is_rotating(ledger);
}

static bool may_have_held(const History *history, const char *key)
{
    VECTOR_EACH (entry, history)
        if (entry_may_hold_generated(entry, key))
            return true;
    return !history->count;
}

/* A chart that reads its own Secret back draws nothing, and the value is no less generated. */
static void list_holders(const Target *target, const History *history, const Json *holders,
                         HistoryEntry *entry)
{
    JSON_EACH (holder, holders) {
        const char *namespace = json_text(holder, "namespace");
        AUTO(char) key = generated_secret_key(*namespace ? namespace : target->release.namespace,
                                              json_text(holder, "name"));
        if (json_text_is(holder, "Secret", "kind"))
            text_list_add_once(&entry->generated.secrets, key);
    }
    VECTOR_EACH (key, &entry->looked_up)
        if (text_starts_with(*key, "/Secret/") && may_have_held(history, *key))
            text_list_add_once(&entry->generated.secrets, *key);
}

void generated_take(const Target *target, Ledger *ledger, Revision *revision, const Json *report)
{
    const Json *found = json_at(report, "generated");
    const HistoryEntry *latest = history_latest(ledger->history);
    Generated *generated = &revision->entry.generated;
    generated->is_known = true;
    list_holders(target, ledger->history, json_at(found, "holders"), &revision->entry);
    JSON_EACH (secret, json_at(found, "secrets"))
        redact_note_value(&ledger->reporter->secrets, json_as_text(secret));

    if (json_first(json_at(found, "origins"))) {
        json_set(revision->record->content, RECORD_GENERATED_ORIGINS,
                 json_copy(json_at(found, "origins")));
        generated->origins = text_copy(json_digest(json_at(found, "origins")).text);
    }
    if (json_integer(found, "renewAt") && ledger->spec->generated_values == GENERATED_VALUES_KEEP)
        generated->renew_at = text_copy(clock_timestamp_of(json_integer(found, "renewAt")).text);
    generated->is_rotated = is_rotating(ledger) ||
                            (latest && latest->generated.is_rotated && !entry_is_deployed(latest));
    rotation_note(&revision->entry, latest, ledger->spec->rotate);

    bool reads_back = generated->secrets.count && revision->entry.looked_up.count &&
                      strstr(json_text(revision->record->content, "manifest"), "checksum");
    revision->may_restart_pods = !entry_is_own(latest) &&
                                 record_heads_deployed(&ledger->records) != NULL &&
                                 (json_is_true(found, "hasTwins") || reads_back);
}
