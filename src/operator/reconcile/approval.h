/* Holds an upgrade that looks like an accident, or that spec.approval asks about. */
#pragma once

#include "revision/revision.h"

/* For a new revision whose change set is made. Unless it is a first install, sets its `digest`.
 * Fails with REASON_AWAITING_APPROVAL, and fills status.pending, if it has to wait. */
bool approval_check(Reconcile *r, Revision *revision, Error *err);
