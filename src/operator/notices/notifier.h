/* Tells the receivers when a release's state changes. It goes by the status as the watch shows it,
 * so a pass never waits for a receiver, and a notice has nothing that the status hides. */
#pragma once

#include "receiver.h"

/* Zeroed, it has no receivers and does nothing. */
typedef struct {
    Receivers receivers;
    bool is_leading; /* a standby only keeps up with the states */
    struct ToldRelease *releases;
} Notifier;

bool notifier_load(Notifier *notifier, const char *path, Metrics *metrics, Error *err);
/* The state in which a release is first seen is no news. These two do not wait. */
void notifier_see(Notifier *notifier, const Json *resource);
void notifier_forget(Notifier *notifier, const char *key);
/* Sends from now on, and keeps the alerts alive. Returns when the loop stops. */
void notifier_lead(Notifier *notifier);
void notifier_clear(Notifier *notifier);
