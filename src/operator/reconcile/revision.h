/* The revision that a pass works on: the stored one if nothing that it came from has changed, and
 * else a new render. */
#pragma once

#include "keelson/release/manifest.h"
#include "reconcile/inputs.h"

/* Zeroed means none. */
typedef struct {
    Json *entry; /* in status.history once it is stored, and owned by this until then */
    bool is_new;
    Record *record;
    CrdBundle bundle;
    Manifest manifest; /* see revision_parse() */
    bool parsed;
    Manifest beside_crds; /* what else a new render's crds/ folders hold */
    TextList warnings;
} Revision;

void revision_clear(Revision *revision);
DEFINE_SCOPED(Revision, revision_clear)

/* Leaves `revision` empty if the stored one will not do. */
bool revision_restore(Reconcile *r, const Inputs *inputs, Revision *revision, Error *err);
/* In render.c. */
bool revision_render(Reconcile *r, Inputs *inputs, Revision *revision, Error *err);

/* Makes sure that `manifest` is filled. */
bool revision_parse(const Reconcile *r, Revision *revision, Error *err);
/* Refuses, before anything is written, a new revision that could not be stored or applied. */
bool revision_check(Reconcile *r, Revision *revision, Error *err);
/* Vouches for a new revision in the status, and then stores its bundle and record. */
bool revision_store(Reconcile *r, Revision *revision, Error *err);

/* The APIs that the bundle will add, unless the release leaves CRDs alone. */
void revision_coming_apis(const Reconcile *r, const CrdBundle *bundle, TextList *apis);
/* Deletes the stored bundles that no entry of the history names. */
bool revision_sweep_bundles(Reconcile *r, Error *err);
