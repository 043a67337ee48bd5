/* Follows a key from the user's values and patches into the objects. No I/O. */
#pragma once

#include "keelson/object/field_path.h"

/* What is added to a key to tell it from the chart's own words. */
#define KEY_MARK "Marked"

/* A copy in which that key has KEY_MARK at its end: as a member, as a key within a text of YAML or
 * JSON, and as a part of a JSON pointer. */
Json *given_keys_mark(const Json *given, const char *key);

/* Whether `object` has the field that `trail` ends in, with `suffix` after its name. Any entry of
 * a list on the way will do. */
bool given_keys_find(const Json *object, const Trail *trail, const char *suffix);
