/* The CRD phase: plan the whole bundle, check it, dry-run it, and only then write. */
#pragma once

#include "revision/revision.h"

/* Locks the CRDs that the revision bears on, until reconcile_unlock(). */
bool crd_phase_lock(Reconcile *r, const Revision *revision, Error *err);

/* Everything up to the first write. If the plan is refused, this fails and lowers CRDsReady; `plan`
 * then has the findings. */
bool crd_phase_plan(Reconcile *r, Revision *revision, CrdPlan *plan, Error *err);
/* Fails with the plan's `obstacle`, which only a new revision can have. */
bool crd_phase_report_obstacle(Reconcile *r, CrdPlan *plan, Error *err);

/* Carries the plan out, and sets CRDsReady. Adds to `unmigrated` the CRDs whose objects can move
 * once the chart's webhook is up. */
bool crd_phase_write(Reconcile *r, const Revision *revision, CrdPlan *plan, TextList *unmigrated,
                     Error *err);

/* After a failed render: blames a provider of CRDs that is not there yet, if there is one. */
bool crd_phase_explain_render(const Home *home, Error *err);
