/* The fields of built-in kinds that an API server does not let change. */
#pragma once

#include "keelson/json/json.h"

/* Those in which two stored forms of an object differ, joined by commas; or "". It is for where no
 * API server can be asked. */
char *immutable_list_changed(const Json *before, const Json *after);
/* Whether that field is one of them, and gets its value from the cluster if a chart has none. */
bool immutable_is_filled_in(const Json *object, const char *path);
