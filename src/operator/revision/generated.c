#include "generated.h"

#include "decide/renewal.h"
#include "keelson/base/base64.h"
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

static char *key_of(const Target *target, const Json *named)
{
    const char *namespace = json_text(named, "namespace");
    return generated_secret_key(*namespace ? namespace : target->release.namespace,
                                json_text(named, "name"));
}

static void list_read_back(const History *history, const TextList *looked_up, TextList *keys)
{
    VECTOR_EACH (key, looked_up)
        if (text_starts_with(*key, "/Secret/") && may_have_held(history, *key))
            text_list_add_once(keys, *key);
}

void generated_list_read_back(const Ledger *ledger, const TextList *looked_up, TextList *keys)
{
    if (is_rotating(ledger))
        list_read_back(ledger->history, looked_up, keys);
}

static void extract_keys(const Json *secret, const Json *keys, Json *data)
{
    JSON_EACH (key, keys) {
        const char *name = json_as_text(key);
        const char *plain = json_text(secret, "stringData", name);
        SCOPED(Buffer) encoded = {0};
        base64_encode(&encoded, plain, strlen(plain));
        json_set_text(data, name, *plain ? buffer_text(&encoded) : json_text(secret, "data", name));
    }
}

Json *generated_extract(const Target *target, const Rendering *rendering)
{
    Json *extracted = json_object();
    JSON_EACH (holder, json_at(rendering->report, "generated", "holders")) {
        AUTO(char) key = key_of(target, holder);
        VECTOR_EACH (document, &rendering->documents) {
            JSON_EACH (object, json_text_is(holder, "Secret", "kind") ? document->objects : NULL) {
                AUTO(char) own = key_of(target, json_at(object, "metadata"));
                if (object_is(object, "", "Secret") && text_equal(own, key))
                    extract_keys(object, json_at(holder, "keys"), json_ensure(extracted, key));
            }
        }
    }
    return extracted;
}

/* A chart that reads its own Secret back draws nothing, and the value is no less generated. */
static void list_holders(const Target *target, const History *history, const Json *holders,
                         HistoryEntry *entry)
{
    JSON_EACH (holder, holders) {
        AUTO(char) key = key_of(target, holder);
        if (json_text_is(holder, "Secret", "kind"))
            text_list_add_once(&entry->generated.secrets, key);
    }
    list_read_back(history, &entry->looked_up, &entry->generated.secrets);
}

void generated_take(const Target *target, Ledger *ledger, Revision *revision, const Json *report)
{
    const Json *found = json_at(report, "generated");
    const HistoryEntry *latest = history_latest(ledger->history);
    Generated *generated = &revision->entry.generated;
    generated->is_known = true;
    list_holders(target, ledger->history, json_at(found, "holders"), &revision->entry);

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
