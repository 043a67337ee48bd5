#include "state/tally.h"

void histogram_add(Histogram *histogram, Milliseconds duration)
{
    for (size_t i = 0; i < LENGTH(histogram_bounds); i++)
        histogram->within[i] += duration <= histogram_bounds[i];
    histogram->count++;
    histogram->sum += duration;
}
