/* The CRD phase: plan the whole bundle, check it, dry-run it, and only then write. */
#pragma once

#include "keelson/crd/plan.h"
#include "reconcile/revision.h"

/* Brings the cluster's CRDs in line with the revision's bundle, and sets CRDsReady. A refusal
 * writes nothing. The CRDs stay locked when it returns. */
bool crd_phase_run(Reconcile *r, Revision *revision, Error *err);

/* Everything up to the first write. Fails if the plan is refused; `plan` then has the findings. */
bool crd_phase_plan(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err);

/* After a failed render: blames a provider of CRDs that is not there yet, if there is one. */
bool crd_phase_explain_render(Reconcile *r, Error *err);

/* The CRDs that the release may own, by their labels or by its status. */
void crd_phase_known_names(const Reconcile *r, TextList *names);
