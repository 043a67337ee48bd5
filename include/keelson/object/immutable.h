/* The fields of built-in kinds that an API server does not let change, for where none can be asked.
 */
#pragma once

#include "keelson/json/json.h"

/* Those in which two stored forms of an object differ, joined by commas; or "". */
char *immutable_list_changed(const Json *before, const Json *after);
