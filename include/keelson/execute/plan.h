/* A change set, with all that it is made from. Making it writes nothing but dry runs. */
#pragma once

#include "keelson/changes/change_set.h"
#include "keelson/cluster/target.h"

/* Set the members up to `observed`, and zero the rest. */
typedef struct {
    const Target *target;
    Desired desired;
    ChangeSpec spec;
    bool keeps_objects; /* the sightings have the live objects, and the trials their results */
    bool best_effort;   /* a delete that fails is left, and none is awaited */

    Observed observed;
    ChangeSet changes;
    bool is_made;

    /* The executor's. */
    bool is_stale;  /* something has been written or awaited since the looks */
    TextSet saved;  /* the objects that are in a snapshot */
    Json *retained; /* [{apiVersion, kind, namespace, name, reason}] of what its waves have retained
                     */
    TextList unblocked; /* the keys of those that execute_unblock() has run */
    TextList going;     /* the paths of those that the last wave has deleted */
} Plan;

/* Calls changes_make(), and looks at the cluster until it has no more questions. A refusal or a
 * failed look is a step, and no failure of this function. */
bool plan_make(Plan *plan, Error *err);
/* Call this before `desired` changes. What has been observed is kept. */
void plan_forget_changes(Plan *plan);
void plan_clear(Plan *plan);
DEFINE_SCOPED(Plan, plan_clear)
