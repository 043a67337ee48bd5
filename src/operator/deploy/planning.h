/* Makes a revision's change set, in its `rollout`. Nothing here writes. */
#pragma once

#include "revision/revision.h"

/* What `keelson plan` and the first look at a new revision add to the release phase. */
typedef struct {
    const CrdPlan *crds; /* it must stay until the plan's `desired.crds` is taken away */
    bool keeps_objects;  /* as in Plan */
} PlanningScope;

/* For the stages from `stage` on. A change set that has them already stays. `scope` may be NULL. */
bool planning_deploy(Reconcile *r, Revision *revision, Stage stage, const PlanningScope *scope,
                     Error *err);
/* For the drift of a deployed revision. With `only_changed` it passes over the objects whose
 * subscription shows no change. */
bool planning_repair(Reconcile *r, Revision *revision, bool only_changed,
                     const PlanningScope *scope, Error *err);

/* Locates the latest revision's objects, and notes which of their fields are no drift. */
bool planning_ready_for_drift(const Reconcile *r, Manifest *manifest, Error *err);

/* Its tests alone, as a run of their own for the command in the spec. */
bool planning_test(Reconcile *r, Revision *revision, Error *err);
