/* The fields that others manage, which an apply leaves as they are. */
#pragma once

#include "keelson/cluster/target.h"

typedef enum {
    YIELD_ON_DEPLOY, /* a caBundle that the chart really sets is the chart's */
    YIELD_ON_DRIFT,
} YieldMode;

/* Readies the release's ignore rules for these objects. YIELD_ON_DRIFT heeds none before that. */
bool yielding_read_rules(const Target *target, const Manifest *manifest, Error *err);

/* The body to apply over `live`, which may be NULL: the object with Helm's labels, and with live's
 * values in the fields that others manage. Those are caBundles, the rules of an aggregated
 * ClusterRole, the replicas of a workload that an autoscaler targets, and the release's ignored
 * paths. */
Json *yielding_body(const Target *target, const Object *object, const Json *live, YieldMode mode,
                    Error *err);
