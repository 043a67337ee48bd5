/* Refuses a key of the user's values or patches that lands as a field which the API server would
 * drop: with `form` for `from`, a NetworkPolicy allows everything. */
#pragma once

#include "revision/revision.h"

/* For a new revision whose change set is made. A field that the deployed revision had passes, and
 * so does one that is the chart's own. */
bool dropped_fields_check(Reconcile *r, const Revision *revision, const CrdPlan *crds, Error *err);
