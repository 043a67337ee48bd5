/* Carrying on a release that Helm, Flux or another client of Helm's SDK installed. */
#pragma once

#include "pass/ledger.h"

/* The other ChartRelease that holds the Helm release, or NULL. Borrowed from the ledger. */
bool takeover_find_other_owner(const Home *home, Ledger *ledger, const char **owner, Error *err);
/* Fails if there is one. */
bool takeover_check_owner(const Home *home, const Target *target, Ledger *ledger, Error *err);

/* What the Helm release installed. Zeroed means that there is none to take over. */
typedef struct {
    char *chart;
    char *version;
    TextList folder_crds; /* from crds/, which leaves no labels on them */
    TextList clients;     /* the field managers under which it wrote */
} Predecessor;

bool takeover_observe(const Target *target, Ledger *ledger, Predecessor *predecessor, Error *err);
void predecessor_clear(Predecessor *predecessor);
DEFINE_SCOPED(Predecessor, predecessor_clear)

/* For CrdFacts.helm_version. Borrowed from the arguments. */
const char *takeover_version_of(const Predecessor *predecessor, const CrdClaimant *claimant,
                                const CrdEntry *entry, const Json *live);

/* Takes the CRDs out of every record that Keelson did not write, so that no rollback or uninstall
 * reaches them. */
bool takeover_strip_records(const Target *target, Ledger *ledger, Error *err);
/* Before Keelson's first revision: adds the objects of the records that may be live. */
bool takeover_collect_objects(const Target *target, Ledger *ledger, Manifest *objects, Error *err);
/* Likewise: notes in the history the records whose objects it may prune. */
bool takeover_note_history(const Target *target, Ledger *ledger, Error *err);
/* Before those two: says in an event that this is a takeover, if it is one, and why. */
void takeover_announce(Ledger *ledger, Reporter *reporter);
