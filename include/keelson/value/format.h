/* Values as text, as Go's fmt prints them. The functions append to `out`, and fail with ERROR_LIMIT
 * past the limits of value.h. */
#pragma once

#include "keelson/value/value.h"

/* The verb %v. */
bool format_value(Buffer *out, Value value, Error *err);
/* Sprintf. A verb that does not fit its argument is reported in the text, and is no failure. */
bool format_printf(Buffer *out, Span format, const Value *arguments, size_t count, Error *err);
