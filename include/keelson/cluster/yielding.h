/* The fields that others manage, which an apply leaves as they are. */
#pragma once

#include "keelson/cluster/target.h"

typedef enum {
    YIELD_ON_DEPLOY, /* a caBundle that the chart really sets is the chart's */
    YIELD_ON_DRIFT,
} YieldMode;

/* Adds the paths of spec.driftIgnore to the objects' `yielded`. For a revision that is to be
 * applied, `earlier` has the objects before it, and a field is yielded only while it is rendered as
 * there. For drift it is NULL. */
bool yielding_note_ignored(const Json *rules, Manifest *manifest, const Manifest *earlier,
                           MemoryBudget *budget, Error *err);

/* The body to apply over `live`, which may be NULL: the object with Helm's labels, and with live's
 * values in the fields that others manage. Those are caBundles, the rules of an aggregated
 * ClusterRole, the replicas of a workload that an autoscaler targets, placeholders that are
 * filled, and what the object has in `yielded`. */
Json *yielding_body(const Target *target, const Object *object, const Json *live, YieldMode mode,
                    Error *err);
