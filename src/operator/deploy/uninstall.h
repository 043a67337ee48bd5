/* What the finalizer of a deleted ChartRelease waits for. */
#pragma once

#include "deploy/departure.h"
#include "keelson/release/manifest.h"

typedef struct {
    Reconcile *r;
    Departure departure;
    bool without_hooks;
    Record *record; /* the latest that can be trusted */
    Manifest custom_resources;
    Manifest other_objects;
} Uninstall;

void uninstall_clear(Uninstall *u);
DEFINE_SCOPED(Uninstall, uninstall_clear)

/* For a plan: takes the steps before the first write. Set `r`, and zero the rest. */
bool uninstall_observe(Uninstall *u, Error *err);
OnDelete uninstall_crd_policy(const Uninstall *u);

bool uninstall_run(Reconcile *r, Error *err);
