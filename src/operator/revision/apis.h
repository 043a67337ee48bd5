/* What a chart is told about the cluster's APIs. Discovery is believed when it lists one; but an
 * API has gone only when its CRD or its APIService says so, since a starting server lists only
 * some. */
#pragma once

#include "keelson/cluster/target.h"
#include "pass/reporter.h"

/* Adds the APIs that the bundle will serve, unless the release leaves CRDs alone. */
void apis_list_coming(const Spec *spec, const CrdBundle *bundle, TextList *apis);
/* Adds those in discovery, and those that an earlier revision was told of and that have not gone.
 */
bool apis_list(const Cluster *cluster, const Target *target, Reporter *reporter, TextList *apis,
               Error *err);

/* Sets `entry->apis` for the questions that a render asked. Fails with ERROR_UNAVAILABLE if it was
 * told no about an API that is still to be listed. */
bool apis_note_answers(const Target *target, const Json *asked, const TextList *apis,
                       HistoryEntry *entry, Error *err);
/* Whether any of the entry's questions would get another answer now. */
bool apis_have_changed(const Cluster *cluster, const Target *target, Reporter *reporter,
                       const HistoryEntry *entry, const CrdBundle *bundle, bool *changed,
                       Error *err);
