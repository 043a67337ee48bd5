/* The release phase: everything of a chart but its CRDs. */
#pragma once

#include "revision/revision.h"

#define STAYS_BACK "It stays there until the chart or the values change, or `keelson resume`"
#define ANOTHER_ATTEMPT "another attempt was asked for"

/* Decides on an action for the stored revision, runs it, and decides again, until the revision is
 * deployed or there is nothing more to do in this pass. Sets Released. With `*needs_new_revision`
 * the pass is to start again, since only a render can go on. */
bool release_phase_run(Reconcile *r, Revision *revision, bool *needs_new_revision, Error *err);
