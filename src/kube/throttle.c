#include "throttle.h"

#define CALM_TIME MINUTES(1)
#define FAR ((Milliseconds)4)

enum {
    /* A server that is near is kept busy by these, and each further connection costs memory. */
    NEAR_WIDTH = 4
};

static size_t limit_of(const Throttle *throttle, Milliseconds now)
{
    bool is_narrow = throttle->narrowed_to && now - throttle->narrowed_at < CALM_TIME;
    return is_narrow ? throttle->narrowed_to : THROTTLE_WIDEST;
}

bool throttle_admits(const Throttle *throttle, size_t own, Milliseconds now)
{
    return !own || throttle->under_way < limit_of(throttle, now);
}

/* Those that were sent together are refused together, and count as one refusal. */
static void narrow(Throttle *throttle, Milliseconds began, Milliseconds now)
{
    size_t limit = limit_of(throttle, now);
    if (throttle->narrowed_to && began <= throttle->narrowed_at)
        return;
    size_t used = throttle->under_way < limit ? throttle->under_way : limit;
    throttle->narrowed_to = used > 1 ? used / 2 : 1;
    throttle->narrowed_at = now;
    throttle->successes = 0;
}

static void widen(Throttle *throttle)
{
    if (!throttle->narrowed_to || ++throttle->successes < throttle->narrowed_to)
        return;
    throttle->successes = 0;
    throttle->narrowed_to = (throttle->narrowed_to + 1) % THROTTLE_WIDEST;
}

void throttle_note_end(Throttle *throttle, int status, Milliseconds began, Milliseconds now)
{
    if (status == 429)
        narrow(throttle, began, now);
    else if (status)
        widen(throttle);
    if (status && (!throttle->has_answer || now - began < throttle->quickest)) {
        throttle->has_answer = true;
        throttle->quickest = now - began;
    }
    throttle->under_way--;
    throttle->last_end = now;
}

bool throttle_is_far(const Throttle *throttle)
{
    return throttle->quickest >= FAR;
}

/* One more for each millisecond that a request spends on the way. */
size_t throttle_width(const Throttle *throttle)
{
    Milliseconds width = NEAR_WIDTH + (throttle_is_far(throttle) ? throttle->quickest * 5 / 4 : 0);
    return width < THROTTLE_WIDEST ? (size_t)width : THROTTLE_WIDEST;
}
