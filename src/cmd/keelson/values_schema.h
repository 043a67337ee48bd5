/* A JSON Schema for what a user gives a chart, as against for that merged with its defaults. */
#pragma once

#include "keelson/chart/chart.h"

/* The chart's values.schema.json, and its defaults where that says nothing; likewise for its
 * subcharts. `pointer` is where the result will stand, for the references within it. */
Map *values_schema_make(Arena *arena, const Chart *chart, const char *pointer, Error *err);
