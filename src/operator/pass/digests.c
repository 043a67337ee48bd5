#include "digests.h"

#include <string.h>

#include "secrets.h"

/* A keyed digest is this, "KEY-ID:HEX", and for inputs a space and the digest of their public part.
 */
#define KEYED "hmac-sha256:"

static const char for_record[] = "record";
static const char for_inputs[] = "inputs";

/* The readers of a record in another namespace may not know the Secrets that are its inputs. What
 * goes into the message is a stored format. */
static char *derive_key(const Ledger *ledger, const char *purpose, const char *key_id)
{
    const ReleaseName *release = &ledger->target->release;
    bool is_withheld = purpose == for_inputs && secrets_record_is_abroad(ledger->spec);
    AUTO(Json) message = json_build("['keelson.dev/digest-key.v1', %s, %s, %s, %b]", purpose,
                                    release->storage_namespace, release->name, is_withheld);
    AUTO(char) text = json_print(message);
    return signing_keys_sign_with(ledger->keys, key_id, text);
}

static char *apply_key(const char *key, const char *plain)
{
    AUTO(char) mac = signing_hmac(key, strlen(key), plain);
    return text_format(KEYED "%.*s:%s", (int)strcspn(key, ":"), key, mac);
}

static bool key_digest(const Ledger *ledger, const char *purpose, char **digest, Record *record)
{
    AUTO(char) key = derive_key(ledger, purpose, "");
    if (!key || !*digest || text_starts_with(*digest, KEYED))
        return false;
    AUTO(char) plain = TAKE(*digest);
    *digest = apply_key(key, plain);
    if (purpose == for_record || !secrets_record_is_abroad(ledger->spec))
        json_set_text(json_ensure(record->content, RECORD_DIGEST_KEYS), purpose, key);
    return true;
}

bool digests_key_entry(const Ledger *ledger, HistoryEntry *entry, Record *record,
                       const InputsDigest *inputs)
{
    bool has_changed = false;
    if (secrets_may_be_in(record)) {
        has_changed |= key_digest(ledger, for_record, &entry->record, record);
        has_changed |= key_digest(ledger, for_record, &entry->generated.origins, record);
    }
    if (!inputs || !*inputs->public.text || !text_equal(entry->inputs, inputs->whole.text) ||
        !key_digest(ledger, for_inputs, &entry->inputs, record))
        return has_changed;
    AUTO(char) keyed = TAKE(entry->inputs);
    entry->inputs = text_format("%s %s", keyed, inputs->public.text);
    return true;
}

/* NULL if neither the signing keys nor the record have it. `record` may be NULL. */
static char *find_key(const Ledger *ledger, const char *purpose, const char *stored,
                      const Record *record)
{
    const char *rest = stored + strlen(KEYED);
    AUTO(char) key_id = text_format("%.*s", (int)strcspn(rest, ":"), rest);
    char *key = derive_key(ledger, purpose, key_id);
    const char *carried = record ? json_text(record->content, RECORD_DIGEST_KEYS, purpose) : "";
    return key || !text_starts_with(carried, key_id) ? key : text_copy(carried);
}

static bool fits(const char *stored, const char *key, Digest plain)
{
    AUTO(char) expected = apply_key(key, plain.text);
    return text_starts_with(stored, expected);
}

static bool is_excused(const Ledger *ledger)
{
    return ledger->may_lack_keys && !ledger->keys->keys.count;
}

bool digests_vouch(const Ledger *ledger, const char *stored, Digest plain, const Record *record)
{
    if (!text_starts_with(stored, KEYED))
        return text_equal(stored, plain.text);
    AUTO(char) key = find_key(ledger, for_record, stored, record);
    return key ? fits(stored, key, plain) : is_excused(ledger);
}

bool digests_match_inputs(const Ledger *ledger, const HistoryEntry *entry,
                          const InputsDigest *inputs, bool *matches, Error *err)
{
    const char *stored = entry->inputs;
    *matches = text_equal(stored, inputs->whole.text);
    if (!text_starts_with(stored, KEYED))
        return true;
    AUTO(char) key = find_key(ledger, for_inputs, stored, NULL);
    AUTO(Record) record = NULL;
    if (!key && !record_find(ledger->target, entry->revision, &record, err))
        return false;
    if (record)
        key = find_key(ledger, for_inputs, stored, record);
    if (key)
        *matches = fits(stored, key, inputs->whole);
    else if (is_excused(ledger) && *inputs->public.text && !inputs->has_given_secrets)
        *matches = text_ends_with(stored, inputs->public.text);
    return true;
}
