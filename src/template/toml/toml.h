/* TOML 1.1 in and out, as Helm's fromToml and toToml have it. */
#pragma once

#include <ctype.h>

#include "keelson/value/value.h"

/* Gives a map. Integers are int64, and dates time.Time. Fails with ERROR_INVALID or ERROR_LIMIT. */
bool toml_read(Arena *arena, Span text, Value *table, Error *err);
/* Appends the document. On failure `out` may hold a part of it. */
bool toml_write(Buffer *out, Value value, Error *err);

/* Whether a key may hold the byte without quotes. */
static inline bool toml_is_bare(int byte)
{
    return isalnum(byte) || byte == '_' || byte == '-';
}
