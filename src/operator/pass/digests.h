/* The digests in a history entry. One that covers a secret is keyed, so that a reader of the status
 * cannot try guesses against it. Each has a key of its own, which comes from the signing key; a
 * record carries those that tell its readers nothing new. A plain digest is always accepted. */
#pragma once

#include "ledger.h"

#define RECORD_DIGEST_KEYS "keelson_digest_keys"

typedef struct {
    Digest whole;
    Digest public;          /* without the contents of Secrets; zeroed if there are none */
    bool has_given_secrets; /* a plan has brought some that differ from the cluster's */
} InputsDigest;

/* Keys those of the entry's digests that are plain and cover a secret, and gives the record its
 * keys. `inputs` is NULL for an entry of Helm's. Tells whether it has changed anything. */
bool digests_key_entry(const Ledger *ledger, HistoryEntry *entry, Record *record,
                       const InputsDigest *inputs);

/* Whether `stored` is the digest of a part of the record. */
bool digests_vouch(const Ledger *ledger, const char *stored, Digest plain, const Record *record);
/* Whether the entry was made from these inputs. */
bool digests_match_inputs(const Ledger *ledger, const HistoryEntry *entry,
                          const InputsDigest *inputs, bool *matches, Error *err);
