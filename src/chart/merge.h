/* How layers of values combine. */
#pragma once

#include "keelson/chart/chart.h"

typedef enum {
    NULLS_KEPT,   /* for a result that is merged again later */
    NULLS_REMOVE, /* a null removes the default under it, and a default that is null is dropped */
} NullRule;

/* Lays `upper` over `values`. The two share maps afterwards. */
void merge_over(Map *values, Map *upper);
/* Fills the gaps in `values` from `lower`. The two share maps afterwards. As in Helm, a null that
 * is kept is also written into `lower`, which a chart sees when it imports from there. */
void merge_under(Map *values, Map *lower, NullRule nulls);

/* A copy of `given` that is completed with the defaults of the chart and, under their names, of its
 * subcharts, each of which also gets the globals of the charts above it. */
Map *merge_chart_values(Arena *arena, const Chart *chart, Map *given, NullRule nulls, Error *err);
