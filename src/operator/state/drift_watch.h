/* What is kept of a deployed release between its passes: a subscription to its objects, so that a
 * change to one of them queues a pass, and which of them somebody keeps changing back. It may be
 * lost at any time; the next pass then checks every object. */
#pragma once

#include "keelson/kube/subscription.h"
#include "state/fights.h"
#include "state/queue.h"

typedef struct {
    Job *job;
    Subscription objects;
    int revision;     /* whose objects they are; 0 for none */
    bool is_armed;    /* a change queues a pass */
    bool missed;      /* there was a change while it was not armed */
    bool is_clean;    /* no object is known to have drifted, or to be unchecked */
    int false_alarms; /* checks in a row that a change caused, and that found nothing */
    Milliseconds checked;
    Fights fights;
} DriftWatch;

/* It must not move afterwards. */
void drift_watch_init(DriftWatch *watch, Job *job, SharedWatches *watches);

/* Forgets the objects, before all those of `revision` are applied or checked. */
void drift_watch_begin(DriftWatch *watch, int revision);
/* From here on a change queues a pass. So does one since drift_watch_begin(), and so does a
 * `revision` that is not the one begun, since its objects are not known. */
void drift_watch_arm(DriftWatch *watch, int revision);
/* Counts a check of the changed objects. After those that found nothing, a change that is unlikely
 * to be drift waits longer for its check. */
void drift_watch_count_check(DriftWatch *watch, bool found_drift);
/* Whether all of the release's objects are watched, and known to be as they were applied. */
bool drift_watch_is_quiet(const Job *job);
/* Forgets the objects of a release, if any are known. */
void drift_watch_stop(const Queue *queue, const char *key);
