#include "state/drift_watch.h"

#include "state/release_watches.h"

#define FIRST_DELAY ((Milliseconds)250)
#define CALM_TIME MINUTES(1)

enum {
    DOUBLING_LIMIT = 7
};

static void on_change(ObjectChange change, void *argument)
{
    DriftWatch *watch = argument;
    if (change == CHANGE_STATUS)
        return;
    if (clock_now() - watch->checked > CALM_TIME)
        watch->false_alarms = 0;
    if (!watch->is_armed)
        watch->missed = true;
    else if (change == CHANGE_APPLIED)
        queue_hurry(watch->job->queue, watch->job->key, 0);
    else
        queue_add(watch->job->queue, watch->job->key, FIRST_DELAY << watch->false_alarms);
}

void drift_watch_init(DriftWatch *watch, Job *job, SharedWatches *watches)
{
    *watch = (DriftWatch){.job = job,
                          .objects = {.watches = watches, .notify = on_change, .argument = watch}};
}

static DriftWatch *find(const Job *job)
{
    ReleaseWatches *kept = job ? job->kept : NULL;
    return kept ? &kept->drift : NULL;
}

void drift_watch_begin(DriftWatch *watch, int revision)
{
    subscription_clear(&watch->objects);
    watch->revision = revision;
    watch->is_armed = watch->missed = watch->is_clean = false;
}

void drift_watch_arm(DriftWatch *watch, int revision)
{
    watch->is_armed = watch->revision == revision;
    if (TAKE(watch->missed) || !watch->is_armed)
        queue_add(watch->job->queue, watch->job->key, FIRST_DELAY << watch->false_alarms);
}

void drift_watch_count_check(DriftWatch *watch, bool found_drift)
{
    watch->checked = clock_now();
    if (found_drift)
        watch->false_alarms = 0;
    else if (watch->false_alarms < DOUBLING_LIMIT)
        watch->false_alarms++;
}

bool drift_watch_is_quiet(const Job *job)
{
    const DriftWatch *watch = find(job);
    return watch && watch->is_armed && watch->is_clean && !watch->fights.count &&
           subscription_is_quiet(&watch->objects);
}

void drift_watch_stop(const Queue *queue, const char *key)
{
    DriftWatch *watch = find(queue_find(queue, key));
    if (watch)
        drift_watch_begin(watch, 0);
}
