/* Whether an object has become what its spec asks for, by the conventions of kstatus. */
#pragma once

#include "keelson/release/release.h"

typedef enum {
    READINESS_READY,
    READINESS_PROGRESSING,
    READINESS_FAILED,
} Readiness;

/* Unless it is ready, says why in `cause`. */
Readiness readiness_of(const Json *object, Buffer *cause);
/* For a hook: a Job or a Pod is ready when it has run to its end, and anything else at once. */
Readiness readiness_of_hook(const Json *object, Buffer *cause);

/* The paths of objects that are not ready yet. */
typedef TextList Awaited;

/* Waits until all are ready, and fails as soon as one has failed. */
bool readiness_await(const Release *release, const Awaited *awaited, Error *err);
