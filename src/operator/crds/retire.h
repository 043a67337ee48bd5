/* Which CRDs a release lets go of, and on what terms. The change set decides on each. */
#pragma once

#include "keelson/execute/plan.h"
#include "pass/context.h"

typedef struct {
    OnDelete policy;
    CrdParting parting; /* for those that stay */
    bool is_upgrade;    /* the chart has dropped them; else the release is being deleted */
} Retirement;

/* The two lists replace what `retirees` has. */

/* Those that a plan finds dropped, as they will stand once it is carried out. */
bool crds_list_dropped(Reconcile *r, const CrdPlan *plan, Retirees *retirees, Error *err);
/* All that the release owns. */
bool crds_list_owned(Reconcile *r, const Retirement *retirement, Retirees *retirees, Error *err);

/* These two run the plan's WAVE_RETIRE_CRDS, on the CRDs as they are under their locks. */

/* Also ends an approval that has been carried out. */
bool crds_retire_dropped(Reconcile *r, Plan *plan, Error *err);
bool crds_retire_owned(Reconcile *r, const Retirement *retirement, Plan *plan, Error *err);

/* Sets `*reason` to why the CRD stays whatever its objects, or leaves it NULL. */
bool crds_reason_to_keep(Reconcile *r, const Json *crd, OnDelete policy, char **reason, Error *err);
