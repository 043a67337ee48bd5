/* One pass over one ChartRelease, from the top. */
#pragma once

#include "reconcile/context.h"

JobOutcome reconcile(Operator *shared, Job *job);
