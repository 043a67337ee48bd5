/* Holds a plan to the objects that are in the cluster. */
#pragma once

#include "revision/revision.h"

/* Adds a finding for whatever the plan would do to them. Lists only where a change calls for it. */
bool crds_inspect(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err);

/* Whether the change can do without a version whose objects could not be listed: one that only a
 * dead webhook could show holds nothing to lose, if the objects can be read as they are stored.
 * If that look gets no answer, its error replaces `failure`. */
bool crds_may_skip_version(const Target *target, const CrdChange *change, const char *version,
                           Error *failure);
