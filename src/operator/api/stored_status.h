/* The one place that knows what earlier releases of Keelson left in a status. */
#pragma once

#include "api/status.h"

/* Reads `json`, the status that was stored with `resource`, and brings it to the present form. */
Status stored_status_load(const Json *json, const Json *resource);
