/* What the finalizer of a deleted ChartRelease waits for. */
#pragma once

#include "departure.h"
#include "revision/rollout.h"

/* Set `r`, and zero the rest. */
typedef struct {
    Reconcile *r;
    Departure departure;
    Record *record; /* the latest that can be trusted */
    Rollout rollout;
} Uninstall;

void uninstall_clear(Uninstall *u);
DEFINE_SCOPED(Uninstall, uninstall_clear)

/* Takes the steps before the first write, and so makes the change set. */
bool uninstall_plan(Uninstall *u, Error *err);

bool uninstall_run(Reconcile *r, Error *err);
