/* spec.step: Minor. Each pass works on one step of status.route, as on any other revision. */
#pragma once

#include "keelson/crd/plan.h"
#include "revision/revision.h"

/* Brings the route up to date. If the next step is not the wanted chart, it loads that step's
 * inputs in place of `inputs`. The records must be listed. */
bool steps_choose(Reconcile *r, Inputs *inputs, Error *err);
/* Before a step is rendered: renders the whole route, unless that was done with the same inputs. */
bool steps_check_route(Reconcile *r, const Inputs *inputs, Error *err);
/* After it is rendered: the chart must be the version that the repository said. */
bool steps_check_version(Reporter *reporter, const Revision *revision, Error *err);
/* After a pass that succeeded: goes on to the next step, once the storage is migrated. */
void steps_note_done(Reporter *reporter);

/* Adds to a refusal of the CRD phase that stepping would avoid it, if so. Returns false. */
bool steps_suggest(Reconcile *r, const Revision *revision, const CrdPlan *plan, Error *err);
