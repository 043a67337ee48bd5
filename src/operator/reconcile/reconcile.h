/* One pass over one ChartRelease, from the top. */
#pragma once

#include "reconcile/context.h"

typedef struct {
    JobOutcome next;
    Reason reason;
} Reconciled;

Reconciled reconcile(Operator *shared, Job *job);
