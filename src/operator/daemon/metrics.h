/* The body of /metrics, in Prometheus's text format. */
#pragma once

#include "reconcile/context.h"

/* Zeroed at start. */
typedef struct {
    uint64_t reconciles[REASON_COUNT];
    Milliseconds reconcile_time;
} Metrics;

void metrics_write(Buffer *out, const Metrics *metrics, const Operator *shared);
