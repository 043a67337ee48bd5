/* What a release's job keeps from one run to the next. */
#pragma once

#include "state/drift_watch.h"
#include "state/health_watch.h"

typedef struct {
    DriftWatch drift;
    HealthWatch health;
} ReleaseWatches;

/* Borrowed; they last as long as the job. */
ReleaseWatches *release_watches_of(Job *job, SharedWatches *watches);
/* For Queue.free_kept. */
void release_watches_free(void *kept);
