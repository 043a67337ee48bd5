/* Go's time.Duration: nanoseconds in an int64. */
#pragma once

#include "keelson/value/value.h"

#define SECOND INT64_C(1000000000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

extern const Type type_duration;

static inline Value duration_value(int64_t duration)
{
    return (Value){&type_duration, .integer = duration};
}

/* Such as "-1.5h" or "2h45m". */
bool duration_parse(Span text, int64_t *duration);
void duration_print(Buffer *out, int64_t duration);
/* To the nearest multiple of `unit`, halves away from zero. */
int64_t duration_round(int64_t duration, int64_t unit);
