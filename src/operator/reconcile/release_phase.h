/* The release phase: everything of a chart but its CRDs. */
#pragma once

#include "reconcile/revision.h"

/* Takes a stored revision through the stages that it has left, or checks a deployed one for drift.
 * Sets Released. */
bool release_phase_run(Reconcile *r, Revision *revision, Error *err);

/* Tells the hooks of one revision of one ChartRelease from all others. */
char *release_occasion(const Reconcile *r, const Json *entry);
