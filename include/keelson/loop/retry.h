/* The policy for trying a step again within one pass. */
#pragma once

#include "keelson/base/clock.h"

/* Zeroed means not begun. */
typedef struct {
    int attempts;
} Retry;

/* Counts a failed attempt, and tells whether another is allowed. There are five in all. */
bool retry_allows(Retry *retry);
/* How long to wait before the next attempt, for a cause that needs time to pass. It doubles. */
Milliseconds retry_delay(const Retry *retry);
