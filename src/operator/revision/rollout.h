/* A plan that owns what it is made from: the objects of earlier revisions, the hooks and the rest.
 */
#pragma once

#include "keelson/execute/plan.h"
#include "pass/ledger.h"

/* Zeroed means none. */
typedef struct {
    Plan plan;
    char *occasion;
    bool has_hooks;
    bool has_objects;
} Rollout;

/* `revision` is the one whose hooks run. It does nothing to a rollout that has begun. */
void rollout_begin(Rollout *rollout, const Target *target, const Home *home, Purpose purpose,
                   int revision);

/* The next four are for a plan that is not made yet. */

/* Gives it `objects`, which stay the caller's and may be NULL, and those of the revisions before
 * `revision`. `coming` has the CRDs that are about to be written, or is NULL. */
bool rollout_load_objects(Rollout *rollout, Ledger *ledger, int revision, Manifest *objects,
                          const CrdBundle *coming, Error *err);
/* After that: parses the entries that run in one of its waves, or that may hold an earlier object.
 * They must outlive the rollout. */
bool rollout_load_hooks(Rollout *rollout, const Spec *spec, Json *entries, const CrdBundle *coming,
                        Error *err);
/* Likewise: what is to be created before the hooks. */
void rollout_load_prepared(Rollout *rollout, const Spec *spec, const Manifest *crds_folder,
                           const CrdBundle *coming);
/* Last: reads spec.disposable, and takes those of `retained` that it lists, or that a purge
 * deletes, as earlier objects. */
bool rollout_load_disposable(Rollout *rollout, const Spec *spec, Manifest *retained, Error *err);

/* Before a wait: frees the objects and the steps, and keeps the hooks and what has been observed.
 */
void rollout_forget_objects(Rollout *rollout);
/* Frees what has been observed too, but for what has gone. */
void rollout_forget_looks(Rollout *rollout);
void rollout_clear(Rollout *rollout);
DEFINE_SCOPED(Rollout, rollout_clear)
