/* Go's string and character literals. */
#pragma once

#include "keelson/value/rune.h"

/* Appends the text between two of `mark`, with escapes for what is not printable. */
void quote_append(Buffer *out, Span text, char mark, bool ascii_only);
/* Appends what stood between two of `mark`, with its escapes resolved. False if one is wrong. */
bool quote_resolve(Buffer *out, Span inside, char mark);
/* Reads exactly `count` digits of `base` at `*at`, as an escape has them, and steps past them. */
bool quote_read_digits(Span text, size_t *at, size_t count, int base, uint32_t *number);
