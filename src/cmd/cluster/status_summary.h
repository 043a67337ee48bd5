/* A ChartRelease as `keelson status -o json` prints it. */
#pragma once

#include "keelson/json/json.h"

Json *status_summarize(const Json *resource);
void status_set_verdict(Json *summary, bool ready, const char *reason, const char *message);

/* Why it is not healthy, or NULL. Borrowed. */
const char *status_health_trouble(const Json *summary);
/* Whether it is Ready, and not unhealthy. */
bool status_is_well(const Json *summary);
