/* Reading the fields of parsed YAML as Helm reads them into its own structures. */
#pragma once

#include "keelson/value/map.h"

/* The value at `name`, whatever the case of its letters. Nil if `map` has none, or is no map. */
Value field_get(Value map, const char *name);

/* Sets `*text` to a scalar as a string, and to the empty string for nil. False for a list or map.
 */
bool field_as_string(Arena *arena, Value scalar, Value *text);

/* The string at `key`, or "". */
const char *field_text(const Map *map, const char *key);
/* The list at `key`, or an empty one. */
List field_list(const Map *map, const char *key);
/* The map that `value` is, or NULL. */
Map *field_map(Value value);

/* The value at a path such as "a.b.c", or nil. */
Value field_at_path(Map *map, Span path);
