/* Removing what earlier revisions had and this one lacks. */
#pragma once

#include "keelson/release/removal.h"
#include "revision/revision.h"

/* Custom resources go first, and are awaited, so that their controller can still finalize them.
 * What stays is noted in status.retained. The revision's manifest must be parsed. */
bool prune_run(Reconcile *r, Revision *revision, Error *err);

/* The verdicts alone. `objects` gets what the plan refers to. */
bool prune_plan(Reconcile *r, Revision *revision, Manifest *objects, RemovalPlan *plan, Error *err);
