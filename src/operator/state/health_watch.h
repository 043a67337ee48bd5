/* What is kept of a deployed release for its health: the objects that have a status to go by, and a
 * subscription to them. It may be lost at any time; the next pass then looks at them all. */
#pragma once

#include "keelson/kube/subscription.h"
#include "state/queue.h"

typedef struct {
    char *path;
    char *title;
    bool may_go;   /* it runs to an end, so its absence is no trouble */
    bool is_known; /* the last look at it has succeeded */
    bool is_down;  /* as against only not ready */
    char *trouble; /* NULL while it is ready */
    Milliseconds troubled_since;
} WatchedObject;

typedef struct {
    Job *job;
    Subscription subscription;
    int revision; /* whose objects they are; 0 for none */
    VECTOR(WatchedObject) objects;
    Milliseconds next_look; /* one that no change has to ask for; or NEVER */
    Milliseconds looked;
    int false_alarms; /* looks in a row that found all well */
} HealthWatch;

/* It must not move afterwards. */
void health_watch_init(HealthWatch *watch, Job *job, SharedWatches *watches);
/* Forgets the objects. */
void health_watch_begin(HealthWatch *watch, int revision);
/* Whether the object has to be read again. */
bool health_watch_is_stale(const HealthWatch *watch, const WatchedObject *object);
void health_watch_count_look(HealthWatch *watch, bool found_trouble);
/* At the end of each run: asks for the look that is still owed, if any. */
void health_watch_schedule(HealthWatch *watch);
