/* Go's time.Duration as a template's value. */
#pragma once

#include "keelson/value/duration.h"
#include "keelson/value/value.h"

/* The rows of duration_units. */
enum {
    IN_NANOSECONDS,
    IN_MICROSECONDS,
    IN_MILLISECONDS,
    IN_SECONDS,
    IN_MINUTES,
    IN_HOURS,
};

extern const Type type_duration;

static inline Value duration_value(int64_t duration)
{
    return (Value){&type_duration, .integer = duration};
}

void duration_print(Buffer *out, int64_t duration);
/* To the nearest multiple of `unit`, halves away from zero. */
int64_t duration_round(int64_t duration, int64_t unit);
/* To a multiple of `unit`, towards zero. */
int64_t duration_truncate(int64_t duration, int64_t unit);
/* How many units it is: an int64, or from seconds up a float with the fraction. */
Value duration_count(int64_t duration, int64_t unit);
