/* The release's Helm records, and how they stand to its history. */
#pragma once

#include "ledger.h"

/* Fills the ledger's `records`. The server's cache will do if it shows what the status expects: a
 * change that it has yet to show is like one made just after the list, which the preconditions
 * catch. */
bool records_list(Ledger *ledger, Error *err);
/* The same from etcd, for a pass that has no later one to rely on. */
bool records_list_consistently(Ledger *ledger, Error *err);

/* Leaves `*record` NULL, with a warning, if the record is gone or is not what the entry says. */
bool records_load(Ledger *ledger, const HistoryEntry *entry, Record **record, Error *err);
/* The entry of any revision that has a record: the history's, or the one that the record is signed
 * with. It is zeroed if there is neither. */
HistoryEntry records_find_entry(const Ledger *ledger, int revision);
/* Helm refuses to work on a release whose latest record is pending. */
bool records_fail_pending(Ledger *ledger, const char *description, Error *err);
/* Adds a record that Keelson did not make to the history. */
void records_note_helms(Ledger *ledger, Record *record);
/* Signs it with `entry`, whose digest decides whether it is used later. `entry` may be NULL. */
bool records_save(Ledger *ledger, Record *record, const HistoryEntry *entry, Error *err);
/* Signs those of the history whose signatures are missing or behind: there may have been no key,
 * Helm drops them, and a key may have been deleted. */
bool records_sign(Ledger *ledger, Error *err);

/* Adds the objects of every revision before `revision`. */
bool records_collect_objects(Ledger *ledger, int revision, Manifest *objects, Error *err);
/* For these two, see TargetHost. */
bool records_have_deployed(Ledger *ledger, const char *key, bool *has, Error *err);
bool records_had_hook(Ledger *ledger, const char *kind, const char *name, bool *had, Error *err);
/* Deletes the oldest records past spec.maxHistory, but none that the history needs. */
bool records_trim(Ledger *ledger, Error *err);

/* Adds the objects of a record's manifest and of its hooks. */
bool records_parse_with_hooks(const Target *target, const Record *record, Manifest *objects,
                              Error *err);
