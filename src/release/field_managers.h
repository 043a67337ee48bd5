/* Helm 3 and Flux write with updates. Unless their fields become the apply's, those that the chart
 * stops setting would stay for ever. */
#pragma once

#include "keelson/release/manifest.h"

/* Writes nothing if `live` is NULL or has no such fields. */
bool field_managers_take_over(const Release *release, const Object *object, const Json *live,
                              Error *err);
