/* The places where two JSON values differ. */
#pragma once

#include "keelson/json/json.h"

/* `path` is written spec.ports[0].name. A side that lacks the value is NULL. */
typedef void JsonDifference(const char *path, const Json *before, const Json *after,
                            void *argument);

void json_diff(const Json *before, const Json *after, JsonDifference *report, void *argument);
