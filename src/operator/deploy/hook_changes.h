/* What a revision's hooks change in its objects is part of the revision, and no drift. */
#pragma once

#include "revision/revision.h"

/* Runs a wave of hooks, and adds to the latest entry's `hook_changes` what differs from the
 * manifest afterwards and did not before. */
bool hook_changes_run(Reconcile *r, Revision *revision, Wave wave, Error *err);
