#include "state/metrics.h"

static void histogram_add(Histogram *histogram, Milliseconds duration)
{
    for (size_t i = 0; i < LENGTH(histogram_bounds); i++)
        histogram->within[i] += duration <= histogram_bounds[i];
    histogram->count++;
    histogram->sum += duration;
}

void metrics_enter_phase(Metrics *metrics, PhaseTimer *timer, Phase phase)
{
    Milliseconds now = clock_now();
    if (timer->began)
        histogram_add(&metrics->phases[timer->phase], now - timer->began);
    *timer = (PhaseTimer){.phase = phase, .began = now};
}
