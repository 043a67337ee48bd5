/* The executor: the only code that writes a release's objects.
 *
 * It runs a plan's steps wave by wave. Each write holds only for the object that its step was
 * decided on. Where that may have changed, and before each retry, the executor looks again and has
 * changes_make() decide the step again. */
#pragma once

#include "keelson/cluster/readiness.h"
#include "keelson/execute/plan.h"

/* Runs the wave's steps, and takes it out of the plan's waves. Afterwards the plan's steps of that
 * wave are what was done. WAVE_APPLY adds the objects that are not ready yet to `awaited`, which no
 * other wave needs. WAVE_CRDS is the CRD phase's to run. */
bool execute_wave(Plan *plan, Wave wave, Awaited *awaited, Error *err);
/* Waits until the objects that the last wave has deleted are gone. */
bool execute_await_gone(Plan *plan, Error *err);

/* unblock.c */

/* If `trouble` is a dead webhook that the plan removes or changes, runs that step now. */
bool execute_unblock(Plan *plan, const Error *trouble, Error *err);
/* Whether it has such a step. Nothing is written. */
bool execute_would_unblock(const Plan *plan, const Error *trouble);
/* As execute_unblock(), for what the plan's dry runs have met. */
bool execute_unblock_ahead(Plan *plan, Error *err);

/* repair.c */

typedef struct {
    const char *title;
    const char *fields;   /* the first few, or "deleted" */
    const char *managers; /* who has set them; "" if they were removed, which leaves no name */
} Drift;

/* Is told of each object that differs. It must not wait. */
typedef bool RepairDecider(const Drift *drift, void *argument);

/* Runs a plan of PURPOSE_REPAIR. One object's failure is told when the others are repaired. */
bool execute_repairs(Plan *plan, RepairDecider *decide, void *argument, Error *err);

/* retire.c */

/* Before an uninstall runs anything: saves what is going to be deleted with its CRDs. */
bool execute_save_doomed(Plan *plan, Error *err);
/* Fails with ERROR_CONFLICT if the CRD has an object. */
bool execute_delete_empty_crd(const Target *target, Json *crd, Error *err);
