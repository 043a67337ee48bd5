#include "keelson/loop/retry.h"

enum {
    ATTEMPT_LIMIT = 5
};

#define BASE_DELAY ((Milliseconds)100)

bool retry_allows(Retry *retry)
{
    if (retry->attempts < ATTEMPT_LIMIT)
        retry->attempts++;
    return retry->attempts < ATTEMPT_LIMIT;
}

Milliseconds retry_delay(const Retry *retry)
{
    return BASE_DELAY << retry->attempts;
}
