/* The chart that spec.chart stands for. Sets SourceReady. No worker is held while a source is
 * asked, so that one that hangs stops no other release. */
#pragma once

#include "revision/inputs.h"

/* Fills the chart's members of `inputs`. While a remote source cannot be asked, that is the chart
 * of the latest revision, if `outlasts_outage` is set and spec.chart admits it. */
bool chart_source_find(const Home *home, Reporter *reporter, Worker *worker,
                       const SourceScope *scope, Inputs *inputs, Error *err);
/* False if spec.chart.repository no longer gives its last answer, or gives none. It leaves the
 * status alone. */
bool chart_source_is_unchanged(const Home *home, Reporter *reporter, Worker *worker);
/* Makes sure that `archive` is filled. */
bool chart_source_load_archive(Reporter *reporter, Worker *worker, Inputs *inputs, Error *err);
/* Adds all that spec.chart.repository has of the chart. `given` is as in Inputs. */
bool chart_source_list_versions(const Home *home, Reporter *reporter, Worker *worker,
                                const Json *given, TextList *versions, Error *err);
