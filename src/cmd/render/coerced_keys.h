/* YAML 1.1 reads keys such as `y` and `on` as booleans, which few authors mean. */
#pragma once

#include "keelson/base/text.h"
#include "keelson/value/map.h"

/* Adds a warning for each of the first few such keys. */
void coerced_keys_warn(TextList *warnings, Map *values);
