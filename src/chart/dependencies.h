/* The `dependencies` of Chart.yaml: aliases, conditions, tags and import-values. */
#pragma once

#include "keelson/chart/chart.h"

/* Changes the chart into what is rendered with the values `given`: a subchart appears once for each
 * enabled dependency that names it, under its alias, and imported values are among the defaults. A
 * subchart that no dependency names stays. */
bool dependencies_resolve(Arena *arena, Chart *chart, Map *given, TextList *warnings, Error *err);

/* False also if either is malformed. */
bool dependencies_version_fits(const char *version, const char *range);
