/* A loaded chart and its subcharts. All of it lives in the arena that it was loaded into. */
#pragma once

#include "keelson/chart/files.h"
#include "keelson/value/map.h"

/* Going past one fails with ERROR_LIMIT. */
enum {
    CHART_DEPTH_LIMIT = 32,    /* subcharts inside one another */
    CHART_COUNT_LIMIT = 10000, /* the copies of subcharts that aliases make */
};

typedef struct Chart Chart;

struct Chart {
    const char *name; /* the alias, once dependencies are resolved */
    Map *metadata;    /* Chart.yaml as in a Helm record: known fields, none of them empty */
    Map *values;
    Span schema; /* `data` is NULL if the chart has none */
    ChartFiles templates;
    ChartFiles files; /* what .Files holds, crds/ included */
    VECTOR(Chart *) subcharts;
};

/* Sorts the files into their roles, unpacks the subcharts and checks every Chart.yaml. */
Chart *chart_load(Arena *arena, const ChartFiles *files, ChartUsage *usage, Error *err);
Chart *chart_load_archive(Arena *arena, Span archive, Error *err);

/* NULL if there is none. */
const Chart *chart_find_subchart(const Chart *chart, const char *name);
bool chart_is_library(const Chart *chart);
/* Refuses a library chart, and one that lacks a subchart that it lists. */
bool chart_check_installable(const Chart *chart, Error *err);
