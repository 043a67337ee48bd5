/* The revision that a pass works on: the stored one if nothing that it came from has changed, and
 * else a new render. */
#pragma once

#include "decide/release_state.h"
#include "keelson/release/manifest.h"
#include "revision/inputs.h"

/* Zeroed means none. */
typedef struct {
    /* As it was rendered or loaded. Once it is stored, its progress is in the history's entry. */
    HistoryEntry entry;
    Record *record;
    CrdBundle bundle;
    Manifest manifest; /* see revision_parse() */
    bool parsed;
    Manifest crds_folder; /* what else a new render's crds/ folders hold */
    TextList warnings;
    Json *unused; /* a new render's unusedValues; see unused.h */
} Revision;

void revision_clear(Revision *revision);
DEFINE_SCOPED(Revision, revision_clear)

/* Whether it is rendered, and not stored yet. */
bool revision_is_new(const Revision *revision);
/* Makes sure that `manifest` is filled. */
bool revision_parse(const Release *target, Revision *revision, Error *err);
/* Frees `manifest`, before a wait. */
void revision_forget_manifest(Revision *revision);
/* Notes in the entry those of `crds_folder` whose kinds are served. */
void revision_note_crds_folder(const Release *target, Revision *revision);

/* What the status and the list of records show. `request` must outlive the result. */
ReleaseObservation revision_observe_records(const Ledger *ledger, const char *request);
/* Completes that by the stored revision, which it loads into `revision` unless `seen` already rules
 * it out. `inputs` is the digest of those that are wanted. */
bool revision_observe(Reconcile *r, const char *inputs, ReleaseObservation *seen,
                      Revision *revision, Error *err);

/* render.c */
bool revision_render(Reconcile *r, Inputs *inputs, Revision *revision, Error *err);

/* store.c */

/* Refuses, before anything is written, a new revision that could not be stored or applied.
 * `written_crds` are those that the CRD phase is about to create or change. */
bool revision_check(Reconcile *r, Revision *revision, const TextList *written_crds, Error *err);
/* Vouches for a new revision in the status, and then stores its bundle and record. */
bool revision_store(Reconcile *r, Revision *revision, Error *err);
