/* Looks after each other cluster while a release uses it: watches its CRDs and Helm records, finds
 * out when it has gone silent or come back, and closes it in the end. */
#pragma once

#include "state/operator.h"

/* Set `shared` and zero the rest. */
typedef struct {
    Operator *shared;
    size_t running;
    WaitQueue ended;
} RemoteWatches;

/* For Fleet.watch, whose argument is the RemoteWatches. */
void remote_watch_start(Remote *remote, void *argument);
/* Returns when the loop has stopped and they have ended. */
void remote_watches_join(RemoteWatches *all);
