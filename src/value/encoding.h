/* What the readers and writers of this folder have in common. */
#pragma once

#include "keelson/value/number.h"
#include "keelson/value/value.h"

/* Fails with ERROR_LIMIT past VALUE_DEPTH_LIMIT. */
bool encoding_check_depth(int depth, Error *err);
/* Also past VALUE_TEXT_LIMIT. */
bool encoding_check_limits(const Buffer *out, int depth, Error *err);
/* Fails for a value that JSON cannot hold. */
bool encoding_check_number(Value value, Error *err);

size_t encoding_field_count(const Type *type);
/* The key of an object's field in JSON, or NULL if it is left out. */
const char *encoding_field_key(Value object, size_t index);
/* If JSON holds the value as a string although it is none, appends that string. */
bool encoding_as_text(Buffer *out, Value value);

/* Sets an int64, or a uint64 for what only that holds. `base` is as for number_parse_int(). */
bool encoding_parse_integer(Span text, int base, Value *integer);
/* An integer as a float64; other values as they are. */
Value encoding_widen(Value value);
