#include "signature.h"

enum {
    /* Half of what all the annotations of an object may take. */
    TEXT_LIMIT = 128 << 10
};

/* What goes into it is a stored format. */
static char *message_of(const Target *target, const char *owner, int revision, const char *text)
{
    AUTO(Json) message = json_build("['keelson.dev/signature.v1', %s, %s, %s, %s, %d, %s]", owner,
                                    target->release.name, target->release.namespace,
                                    target->release.storage_namespace, revision, text);
    return json_print(message);
}

static char *text_of(const HistoryEntry *entry, const RetainedObjects *retained)
{
    HistoryEntry borrowed = *entry;
    Status status = {.history = {&borrowed, 1, 1}};
    if (retained)
        status.retained = *retained;
    AUTO(Json) json = status_to_json(&status);
    AUTO(char) text = json_print(json);
    if (strlen(text) <= TEXT_LIMIT)
        return TAKE(text);
    return retained ? text_of(entry, NULL) : NULL;
}

RecordStamp signature_stamp(const Ledger *ledger, const char *owner, const HistoryEntry *entry)
{
    RecordStamp stamp = {.owner = text_copy(owner)};
    AUTO(char) text =
        entry_is_own(entry) ? text_of(entry, &ledger->reporter->status.retained) : NULL;
    if (!text)
        return stamp;
    AUTO(char) message = message_of(ledger->target, owner, entry->revision, text);
    stamp.signature = signing_keys_sign(ledger->keys, message);
    stamp.status = stamp.signature ? TAKE(text) : NULL;
    return stamp;
}

static bool parse(const RecordHead *head, Status *signed_status)
{
    AUTO(Json) json = json_parse(head->signed_status, strlen(head->signed_status), NULL);
    *signed_status = status_read(json);
    return signed_status->history.count == 1;
}

SignatureState signature_read(const Ledger *ledger, const RecordHead *head, Status *signed_status)
{
    AUTO(char) message =
        message_of(ledger->target, ledger->spec->key, head->revision, head->signed_status);
    SignatureState state = signing_keys_verify(ledger->keys, message, head->signature);
    if (state != SIGNATURE_VALID)
        return state;
    return parse(head, signed_status) ? SIGNATURE_VALID : SIGNATURE_INVALID;
}

bool signature_read_if_able(const Ledger *ledger, const RecordHead *head, Status *signed_status)
{
    if (ledger->may_lack_keys && !ledger->keys->keys.count)
        return parse(head, signed_status);
    return signature_read(ledger, head, signed_status) == SIGNATURE_VALID;
}

bool signature_is_behind(const Ledger *ledger, const RecordHead *head, const HistoryEntry *entry)
{
    SCOPED(Status) signed_status = {0};
    if (signature_read(ledger, head, &signed_status) == SIGNATURE_VALID)
        return entry_is_deployed(entry) && signed_status.history.items->stage < entry->stage;
    SCOPED(RecordStamp) stamp = signature_stamp(ledger, ledger->spec->key, entry);
    return stamp.signature != NULL;
}
