#include "state/release_watches.h"

ReleaseWatches *release_watches_of(Job *job)
{
    if (job->kept)
        return job->kept;
    ReleaseWatches *kept = NEW(ReleaseWatches);
    drift_watch_init(&kept->drift, job, NULL);
    health_watch_init(&kept->health, job, NULL);
    job->kept = kept;
    return kept;
}

static void forget(ReleaseWatches *kept)
{
    drift_watch_begin(&kept->drift, 0);
    fights_clear(&kept->drift.fights);
    health_watch_begin(&kept->health, 0);
    remote_release(TAKE(kept->remote));
}

void release_watches_move(Job *job, Cluster *home, Remote *remote)
{
    ReleaseWatches *kept = release_watches_of(job);
    SharedWatches *watches = remote ? &remote->cluster.watches : &home->watches;
    if (kept->drift.objects.watches == watches)
        return;
    forget(kept);
    kept->remote = remote_hold(remote);
    drift_watch_init(&kept->drift, job, watches);
    health_watch_init(&kept->health, job, watches);
}

Remote *release_watches_remote(const Job *job)
{
    const ReleaseWatches *kept = job ? job->kept : NULL;
    return kept ? kept->remote : NULL;
}

void release_watches_free(void *kept)
{
    forget(kept);
    free(kept);
}
