/* The revision that a pass works on: the stored one if nothing that it came from has changed, and
 * else a new render. */
#pragma once

#include "decide/release_state.h"
#include "inputs.h"
#include "pass/context.h"
#include "rollout.h"

/* Zeroed means none. */
typedef struct {
    /* As it was rendered or loaded. Once it is stored, its progress is in the history's entry. */
    HistoryEntry entry;
    Record *record;
    CrdBundle bundle;
    Manifest manifest; /* see revision_parse() */
    bool parsed;
    Manifest crds_folder; /* what else a new render's crds/ folders hold */
    Rollout rollout;      /* its change set; see deploy/planning.h */
    TextList warnings;
    Json *unused;          /* a new render's unusedValues; see unused.h */
    bool may_restart_pods; /* it takes over a checksum of values that Helm drew and discarded */
    /* The rest are a new render's too. */
    Buffer archive;          /* until its change set is checked */
    Json *config;            /* the user's values, merged */
    Json *unmatched_patches; /* {digest as in the entry: index in spec.patches} */
    TextList silent_sources; /* as in Inputs */
    InputsDigest inputs;     /* plain, unlike the entry's */
    Digest digest;           /* what approves it; see reconcile/approval.h */
} Revision;

void revision_clear(Revision *revision);
DEFINE_SCOPED(Revision, revision_clear)

/* Whether it is rendered, and not stored yet. */
bool revision_is_new(const Revision *revision);
/* Makes sure that `manifest` is filled. */
bool revision_parse(const Target *target, Revision *revision, Error *err);
/* Frees `manifest` and what is made of it, before a wait. */
void revision_forget_manifest(Revision *revision);
/* Notes in the entry those of `crds_folder` whose kinds are served. */
void revision_note_crds_folder(const Target *target, Revision *revision);

/* What the status and the list of records show. `request` must outlive the result. */
ReleaseObservation revision_observe_records(const Ledger *ledger, const char *request);
/* Completes that by the stored revision, which it loads into `revision` unless `seen` already rules
 * it out. */
bool revision_observe(Reconcile *r, ReleaseObservation *seen, Revision *revision, Error *err);

/* render.c */
bool revision_render(Reconcile *r, Inputs *inputs, Revision *revision, Error *err);

/* store.c */

/* Replaces the plain digests of a stored revision that has values from Secrets. */
bool revision_key_digests(Ledger *ledger, const Inputs *inputs, Revision *revision, Error *err);
/* Refuses a new revision that could not be stored. */
bool revision_check(Reconcile *r, Revision *revision, Error *err);
/* Runs a new revision's WAVE_PREPARE, vouches for it in the status, and then stores its bundle and
 * record. */
bool revision_store(Reconcile *r, Revision *revision, Error *err);
