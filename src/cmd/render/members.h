/* The members of a mapping in a job. Anything that is no mapping has none. */
#pragma once

#include "keelson/value/value.h"

static inline Value member_value(Value mapping, const char *key)
{
    return value_kind(mapping) == KIND_MAP ? map_get(mapping.map, key) : VALUE_NIL;
}

/* "" unless it is a text. */
static inline const char *member_text(Value mapping, const char *key)
{
    Value value = member_value(mapping, key);
    return value_kind(value) == KIND_STRING ? value.string.data : "";
}
