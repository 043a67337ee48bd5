/* Time, as Kubernetes writes it and as deadlines need it. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "keelson/base/error.h"

typedef int64_t Milliseconds;

#define SECONDS(count) ((Milliseconds)(count)*1000)
#define MINUTES(count) SECONDS((count)*60)
#define NEVER INT64_MAX

/* Monotonic, and it runs on while the machine is suspended. A deadline is a value of this clock. */
Milliseconds clock_now(void);

typedef struct {
    char text[sizeof "2006-01-02T15:04:05Z"];
} Timestamp;

/* The time of day in UTC. */
Timestamp clock_timestamp(void);
Timestamp clock_timestamp_of(time_t seconds);
/* An RFC 3339 time as seconds since 1970, or 0 if it is none. */
time_t clock_parse_timestamp(const char *text);
/* Numbers with the units h, m, s or ms, such as "1h30m" or "1.5s". */
bool clock_parse_duration(const char *text, Milliseconds *duration, Error *err);
