/* How many requests a connection has under way. There is no I/O here. */
#pragma once

#include "keelson/base/clock.h"

enum {
    THROTTLE_WIDEST = 64
};

/* Zeroed means wide open, with nothing known of the distance. */
typedef struct {
    size_t under_way;
    size_t narrowed_to; /* 0 unless a 429 has set a lower limit */
    size_t successes;   /* since the limit last changed */
    Milliseconds narrowed_at;
    Milliseconds last_end;
    bool has_answer;
    Milliseconds quickest; /* answer so far, which is close to one round trip */
} Throttle;

/* `own` counts the requests that the asking identity has under way. Its first never waits, so that
 * those which a webhook holds up stop nobody else. */
bool throttle_admits(const Throttle *throttle, size_t own, Milliseconds now);
/* `status` is 0 if no answer came. */
void throttle_note_end(Throttle *throttle, int status, Milliseconds began, Milliseconds now);
/* As for kube_is_far() and kube_width(). */
bool throttle_is_far(const Throttle *throttle);
size_t throttle_width(const Throttle *throttle);
