/* Whether an object has become what its spec asks for, by the conventions of kstatus. */
#pragma once

#include "keelson/json/json.h"

typedef enum {
    READINESS_READY,
    READINESS_PROGRESSING,
    READINESS_FAILED,
} Readiness;

/* Unless it is ready, says why in `cause`. */
Readiness readiness_of(const Json *object, Buffer *cause);
/* For a hook: a Job or a Pod is ready when it has run to its end, and anything else at once. */
Readiness readiness_of_hook(const Json *object, Buffer *cause);
/* Whether a built-in kind has a status that can go bad after its rollout. */
bool readiness_is_watched(const Json *object);
/* Of an object that is not ready: whether it is a workload with no available replica. */
bool readiness_is_outage(const Json *object);
/* Whether it is a workload whose pods a person replaces, and perhaps unseals. No wait is for that.
 */
bool readiness_awaits_person(const Json *object);
/* Whether it is a Job or a Pod. */
bool readiness_runs_to_end(const Json *object);

/* pod_cause.c: what a pod's status gives as the reason for its trouble; or NULL. */
char *pod_cause(const Json *pod);
