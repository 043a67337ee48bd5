/* Holds an upgrade that looks like an accident, or that spec.approval or spec.windows puts off. */
#pragma once

#include "revision/revision.h"

/* For a new revision whose change set is made. Unless it is a first install, sets its `digest`.
 * Fails, and fills status.pending, if it has to wait. */
bool approval_check(Reconcile *r, Revision *revision, Error *err);
