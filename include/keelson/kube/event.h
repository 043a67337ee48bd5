/* Events, as `kubectl describe` and `kubectl events` show them. */
#pragma once

#include "keelson/kube/client.h"

typedef enum {
    EVENT_NORMAL,
    EVENT_WARNING,
} EventType;

/* Best effort: a failure is only logged. */
void event_record(Kube *kube, const Json *subject, EventType type, const char *reason,
                  const char *message);
