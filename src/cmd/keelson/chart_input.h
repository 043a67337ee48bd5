/* A chart named on the command line. It is read first, and parsed later under confinement. */
#pragma once

#include "keelson/chart/chart.h"

/* Zeroed means empty. */
typedef struct {
    Arena arena;
    bool is_directory;
    Buffer archive;
    ChartFiles files; /* of a directory */
    ChartUsage usage;
} ChartInput;

bool chart_input_read(ChartInput *input, const char *path, Error *err);
/* The chart lives in the input's arena. */
Chart *chart_input_load(ChartInput *input, Error *err);

void chart_input_clear(ChartInput *input);
DEFINE_SCOPED(ChartInput, chart_input_clear)
