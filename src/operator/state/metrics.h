/* What reconciles have come to since the start, for the metrics. */
#pragma once

#include "api/reason.h"

typedef enum {
    PHASE_LOAD, /* the chart, the values and the stored revision */
    PHASE_RENDER,
    PHASE_CRDS,
    PHASE_RELEASE,
    PHASE_UNINSTALL,
    PHASE_COUNT,
} Phase;

static const Milliseconds histogram_bounds[] = {
    10, 25, 100, 250, SECONDS(1), SECONDS(5), SECONDS(15), MINUTES(1), MINUTES(5),
};

typedef struct {
    uint64_t within[LENGTH(histogram_bounds)]; /* cumulative */
    uint64_t count;
    Milliseconds sum;
} Histogram;

typedef struct {
    time_t started;
    uint64_t reconciles[REASON_COUNT];
    Milliseconds reconcile_time;
    uint64_t notices_sent;
    uint64_t notices_dropped;
    Histogram phases[PHASE_COUNT];
} Metrics;

/* Zeroed means before the first phase. */
typedef struct {
    Phase phase;
    Milliseconds began;
} PhaseTimer;

/* Counts the phase that ends, and begins the next. */
void metrics_enter_phase(Metrics *metrics, PhaseTimer *timer, Phase phase);
