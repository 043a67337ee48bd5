/* The condition Healthy, of a release that waits. */
#pragma once

#include "revision/revision.h"

/* Makes sure that the deployed revision's objects are the ones that are watched. */
bool health_begin(Reconcile *r, Revision *revision, Error *err);
/* Ends the watch, and removes the condition. */
void health_end(Reconcile *r);
/* Has the next look read every object, since this pass has written some. */
void health_doubt(const Reconcile *r);
/* Reads the objects that may have changed, and sets the condition. A look that fails changes
 * nothing, and is taken again later. It writes an event, but not the status. */
void health_look(Reconcile *r);
