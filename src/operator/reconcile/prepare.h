/* The steps of a pass that write nothing. `keelson run` and `keelson plan` both take them. */
#pragma once

#include "revision/revision.h"

/* Loads the inputs, observes the release and decides. `revision` gets the stored revision, unless
 * the decision rules it out. */
bool prepare_decide(Reconcile *r, Inputs *inputs, Revision *revision, ReleaseDecision *decision,
                    Error *err);
/* After that: whether nothing of the revision is applied yet, so that spec.dependsOn holds it. */
bool prepare_begins_revision(ReleaseDecision decision, const Revision *revision);
/* Puts a new render in `revision`, if the decision calls for one. */
bool prepare_render(Reconcile *r, Inputs *inputs, ReleaseDecision decision, Revision *revision,
                    Error *err);

/* Plans the CRDs, and makes a new revision's change set. This is the last chance to refuse with
 * nothing written. `keeps_objects` is as in Plan. */
bool prepare_plan(Reconcile *r, Revision *revision, CrdPlan *crds, bool keeps_objects, Error *err);
/* Gives a change set's refusal its reason, and returns false. */
bool prepare_refuse(Reconcile *r, Error *err);
