/* Holds ChartReleases to their CRD, without a cluster. */
#pragma once

#include "keelson/json/json.h"
#include "keelson/loop/child.h"

/* Zeroed means ready for use. */
typedef struct {
    Child *child;
} ReleaseSchema;

/* Sets `*refusal` to what the API server would find wrong, or to NULL. `excused` may list paths
 * that are not judged, such as spec.valuesFrom[*].name. */
bool release_schema_check(ReleaseSchema *schema, const Json *release, const TextList *excused,
                          char **refusal, Error *err);
void release_schema_clear(ReleaseSchema *schema);
DEFINE_SCOPED(ReleaseSchema, release_schema_clear)
