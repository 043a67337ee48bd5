/* What the finalizer of a deleted ChartRelease waits for. */
#pragma once

#include "reconcile/context.h"

bool uninstall_run(Reconcile *r, Error *err);
