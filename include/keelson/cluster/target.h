/* One Helm release in one cluster, with the rights that it has there. */
#pragma once

#include <stdio.h>

#include "keelson/cluster/cluster.h"
#include "keelson/kube/event.h"
#include "keelson/object/manifest.h"
#include "keelson/object/marks.h"
#include "keelson/renderer/memory_budget.h"

/* What a target asks of the operator. Each function gets the target's `argument`. */
typedef struct {
    /* Says what is awaited and lets some time pass; fails if the wait should be given up. */
    bool (*pause)(void *argument, const char *awaited, Milliseconds duration, Error *err);
    /* Ends the pause that is under way, or else the next one. It does not wait. */
    void (*wake)(void *argument);
    /* Between these two, other releases may have the worker. The first does not wait. */
    void (*stall)(void *argument);
    void (*come_back)(void *argument);
    /* Tells the admin of something that does not fail the release. */
    void (*notify)(void *argument, EventType type, const char *reason, const char *message);
    /* Whether a revision in the release's history has a hook of this kind and name. */
    bool (*had_hook)(void *argument, const char *kind, const char *name, bool *had, Error *err);
    /* Whether a deployed revision that Keelson vouches for has the object with this key. */
    bool (*has_deployed)(void *argument, const char *key, bool *has, Error *err);
} TargetHost;

typedef struct SnapshotSeries SnapshotSeries;

/* Everything is borrowed. */
typedef struct {
    Cluster *cluster;
    Kube *kube; /* the release's rights */
    ReleaseName release;
    MemoryBudget *budget;
    Milliseconds timeout;      /* for each wait */
    const Json *health_checks; /* spec.healthChecks */
    bool *needs_updates;       /* set for an object that a server-side apply will not do for */
    SnapshotSeries *snapshots;
    Subscription *applied; /* to its objects, for drift; NULL if that is not watched for */
    const TargetHost *host;
    void *argument;
} Target;

/* How many of the release's objects to work on at once. */
size_t target_width(const Target *target);
/* The same for lists, each of which may hold a page of megabytes. */
size_t target_list_width(const Target *target);

/* One wait. Zeroed means not begun. */
typedef struct {
    Milliseconds deadline;
    Milliseconds delay;
} PollTimer;

/* Pauses, a little longer each time, before the caller looks again. Fails once the release's
 * timeout has passed. `awaited` completes "waiting for ...". */
bool target_wait(const Target *target, PollTimer *timer, const char *awaited, Error *err);

/* The steps of target_wait(), for a wait that a watch may cut short. */
PollTimer target_begin_wait(const Target *target);
/* Pauses until a time, or with 0 for the timer's next delay, and never past its deadline. */
bool target_pause(const Target *target, PollTimer *timer, const char *awaited, Milliseconds until,
                  Error *err);
/* Returns false. */
bool target_time_out(const Target *target, const char *awaited, Error *err);

void target_event(const Target *target, EventType type, const char *reason, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The schema that its CRD has now for a custom resource's version; `*schema` may stay NULL. */
bool target_read_schema(const Target *target, const Object *object, Json **schema, Error *err);
