/* A record's Secret carries a copy of its history entry, signed for one ChartRelease. The entry has
 * the digests of the record and the bundle, so the signature covers those too. */
#pragma once

#include "pass/ledger.h"

/* For the ChartRelease `owner`, which is "NAMESPACE/NAME". It is unsigned if `entry` is NULL or
 * Helm's, or if there is no key. */
RecordStamp signature_stamp(const Ledger *ledger, const char *owner, const HistoryEntry *entry);

/* If it is valid, `*signed_status` gets the entry as its history, and the retained objects. */
SignatureState signature_read(const Ledger *ledger, const RecordHead *head, Status *signed_status);
/* Whether it is valid. A caller that applies nothing and has no keys takes its word. */
bool signature_read_if_able(const Ledger *ledger, const RecordHead *head, Status *signed_status);
/* Whether a restore would find less than `entry` says, and a key is at hand to mend that. */
bool signature_is_behind(const Ledger *ledger, const RecordHead *head, const HistoryEntry *entry);
