#include "keelson/value/rune.h"

#include <utf8proc.h>

enum {
    SHARP_S = 0xDF /* utf8proc gives it a capital, and Go does not */
};

Rune rune_next_multibyte(Span text, size_t *at)
{
    Rune rune = 0;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text.data + *at,
                                               (utf8proc_ssize_t)(text.length - *at), &rune);
    *at += length > 0 ? (size_t)length : 1;
    return length > 0 ? rune : RUNE_REPLACEMENT;
}

Rune rune_previous(Span text, size_t *end)
{
    size_t start = *end - 1;
    while (start > 0 && *end - start < 4 && (text.data[start] & 0xC0) == 0x80)
        start--;
    size_t next = start;
    Rune rune = rune_next(span_slice(text, 0, *end), &next);
    bool whole = next == *end;
    *end = whole ? start : *end - 1;
    return whole ? rune : RUNE_REPLACEMENT;
}

void rune_append(Buffer *out, Rune rune)
{
    utf8proc_uint8_t *end = (utf8proc_uint8_t *)buffer_reserve(out, 4);
    Rune valid = utf8proc_codepoint_valid(rune) ? rune : RUNE_REPLACEMENT;
    buffer_commit(out, (size_t)utf8proc_encode_char(valid, end));
}

size_t rune_count(Span text)
{
    size_t count = 0;
    for (size_t at = 0; at < text.length; count++)
        rune_next(text, &at);
    return count;
}

bool rune_text_is_valid(Span text)
{
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        if (rune_next(text, &at) == RUNE_REPLACEMENT && at == start + 1)
            return false;
    }
    return true;
}

void rune_append_valid(Buffer *out, Span text)
{
    for (size_t at = 0; at < text.length;)
        rune_append(out, rune_next(text, &at));
}

static bool in_categories(Rune rune, utf8proc_category_t first, utf8proc_category_t last)
{
    utf8proc_category_t category = utf8proc_category(rune);
    return category >= first && category <= last;
}

bool rune_is_letter(Rune rune)
{
    if (rune < 0x80)
        return (rune | 0x20) >= 'a' && (rune | 0x20) <= 'z';
    return in_categories(rune, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

bool rune_is_digit(Rune rune)
{
    if (rune < 0x80)
        return rune >= '0' && rune <= '9';
    return utf8proc_category(rune) == UTF8PROC_CATEGORY_ND;
}

bool rune_is_number(Rune rune)
{
    return in_categories(rune, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO);
}

bool rune_is_punctuation(Rune rune)
{
    return in_categories(rune, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_PO);
}

bool rune_is_space(Rune rune)
{
    if (rune < 0x80)
        return rune == ' ' || (rune >= '\t' && rune <= '\r');
    return rune == 0x85 || in_categories(rune, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool rune_is_upper(Rune rune)
{
    return utf8proc_category(rune) == UTF8PROC_CATEGORY_LU;
}

bool rune_is_lower(Rune rune)
{
    return utf8proc_category(rune) == UTF8PROC_CATEGORY_LL;
}

bool rune_is_title(Rune rune)
{
    return utf8proc_category(rune) == UTF8PROC_CATEGORY_LT;
}

bool rune_is_printable(Rune rune)
{
    if (rune < 0x80)
        return rune >= ' ' && rune < 0x7F;
    return in_categories(rune, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

Rune rune_to_upper(Rune rune)
{
    return rune == SHARP_S ? rune : utf8proc_toupper(rune);
}

Rune rune_to_lower(Rune rune)
{
    return utf8proc_tolower(rune);
}

Rune rune_to_title(Rune rune)
{
    return rune == SHARP_S ? rune : utf8proc_totitle(rune);
}
