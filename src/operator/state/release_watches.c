#include "state/release_watches.h"

ReleaseWatches *release_watches_of(Job *job, SharedWatches *watches)
{
    if (job->kept)
        return job->kept;
    ReleaseWatches *kept = NEW(ReleaseWatches);
    drift_watch_init(&kept->drift, job, watches);
    health_watch_init(&kept->health, job, watches);
    job->kept = kept;
    return kept;
}

void release_watches_free(void *kept)
{
    ReleaseWatches *watches = kept;
    drift_watch_begin(&watches->drift, 0);
    fights_clear(&watches->drift.fights);
    health_watch_begin(&watches->health, 0);
    free(watches);
}
