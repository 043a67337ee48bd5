/* The wait for objects to become ready. */
#pragma once

#include "keelson/cluster/target.h"
#include "keelson/kube/tracker.h"
#include "keelson/object/readiness_rules.h"

/* All that is kept of an object during a wait. */
typedef struct {
    char *path;
    char *title;
    Tracker tracker;  /* of one that runs to an end */
    char *state;      /* what the object itself says; NULL once it is ready */
    char *root_cause; /* what its pods or its events say, or NULL */
} AwaitedObject;

/* The objects that are not ready yet. Zeroed means empty. */
typedef struct {
    VECTOR(AwaitedObject) objects;
    bool is_unwanted;       /* nobody will wait, so nothing is judged or kept */
    const char *hook_event; /* NULL unless the object is a hook */
    Json *statuses; /* {kind: first_status_expected(), or false}, for those that were asked about */
    Json *failed;   /* the object that ended the wait by failing */
} Awaited;

void awaited_clear(Awaited *awaited);
DEFINE_SCOPED(Awaited, awaited_clear)

/* Judges an object outside a wait, by spec.healthChecks or by the rule for its kind. */
bool readiness_judge(const Target *target, const Json *live, Readiness *readiness, Buffer *cause,
                     Error *err);

/* Takes the API server's whole answer to the write of a located object. The object is awaited
 * unless it is ready. Unless it is a hook, drift counts from this state. */
bool readiness_note(const Target *target, Awaited *awaited, const Object *object, const Json *live,
                    Error *err);

/* Waits until all are ready, and fails as soon as one has failed. An object is read again when a
 * shared watch tells of a change; those of a kind that has no watch are polled. */
bool readiness_await(const Target *target, Awaited *awaited, Error *err);
