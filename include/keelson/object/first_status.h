/* A custom resource that its controller has not looked at has no conditions, and so looks ready.
 * A `Ready` column in its CRD shows that a controller is expected to report. */
#pragma once

#include "keelson/json/json.h"

/* Takes an entry of a CRD's spec.versions. Gives the schema of the status, which may be {}, if the
 * version prints a Ready column from the status; or else NULL. */
Json *first_status_expected(const Json *version);
/* Whether the object's status has more than the defaults of that schema. */
bool first_status_is_written(const Json *object, const Json *schema);
