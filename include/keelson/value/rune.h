/* Unicode code points, classed as Go's unicode package does. */
#pragma once

#include "keelson/value/span.h"

typedef int32_t Rune;

enum {
    RUNE_REPLACEMENT = 0xFFFD,
    RUNE_MAX = 0x10FFFF,
};

Rune rune_next_multibyte(Span text, size_t *at);

/* Reads the rune at `*at`, which is inside the text, and steps past it. A byte that is not UTF-8
 * reads as RUNE_REPLACEMENT. */
static inline Rune rune_next(Span text, size_t *at)
{
    if ((unsigned char)text.data[*at] < 0x80)
        return text.data[(*at)++];
    return rune_next_multibyte(text, at);
}

/* Reads the rune that ends at `*end`, which is above zero, and steps before it. */
Rune rune_previous(Span text, size_t *end);
/* A number that is no code point is written as RUNE_REPLACEMENT. */
void rune_append(Buffer *out, Rune rune);
size_t rune_count(Span text);
bool rune_text_is_valid(Span text);
/* Appends the text with RUNE_REPLACEMENT for each byte that is not UTF-8. */
void rune_append_valid(Buffer *out, Span text);

bool rune_is_letter(Rune rune);
bool rune_is_digit(Rune rune);
bool rune_is_number(Rune rune);
bool rune_is_punctuation(Rune rune);
bool rune_is_space(Rune rune);
bool rune_is_upper(Rune rune);
bool rune_is_lower(Rune rune);
bool rune_is_title(Rune rune);
bool rune_is_printable(Rune rune);

Rune rune_to_upper(Rune rune);
Rune rune_to_lower(Rune rune);
Rune rune_to_title(Rune rune);
