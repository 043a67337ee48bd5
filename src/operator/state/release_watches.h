/* What a release's job keeps from one run to the next. */
#pragma once

#include "state/drift_watch.h"
#include "state/fleet.h"
#include "state/health_watch.h"

typedef struct {
    DriftWatch drift;
    HealthWatch health;
    Remote *remote; /* held; NULL unless the release is in another cluster */
} ReleaseWatches;

/* Borrowed; they last as long as the job. */
ReleaseWatches *release_watches_of(Job *job);
/* Says where the objects are: in `remote`, or with NULL at `home`. If that is news, they are
 * forgotten. */
void release_watches_move(Job *job, Cluster *home, Remote *remote);
/* Borrowed; NULL if `job` is, or holds none. */
Remote *release_watches_remote(const Job *job);
/* For Queue.free_kept. */
void release_watches_free(void *kept);
