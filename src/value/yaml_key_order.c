#include "yaml_write.h"

#include <ctype.h>

#include "keelson/value/rune.h"

/* Reads the digits at `at` as the low places of `*number`, and counts them. */
static size_t read_digits(Span text, size_t at, uint64_t *number)
{
    size_t count = 0;
    for (Rune rune; at < text.length && rune_is_digit(rune = rune_next(text, &at)); count++)
        *number = *number * 10 + (uint64_t)(rune - '0');
    return count;
}

/* Whether the digits just before `at` are more than zeros. */
static bool follows_number(Span text, size_t at)
{
    while (at > 0 && text.data[at - 1] == '0')
        at--;
    return at > 0 && isdigit((unsigned char)text.data[at - 1]);
}

static int order_at_difference(Span a, Span b, size_t at, YamlStyle style)
{
    Rune a_rune = rune_next(a, &(size_t){at});
    Rune b_rune = rune_next(b, &(size_t){at});
    bool a_letter = rune_is_letter(a_rune);
    bool b_letter = rune_is_letter(b_rune);
    if (a_letter != b_letter) {
        bool letter_first = style == YAML_PRETTY && at && isdigit((unsigned char)a.data[at - 1]);
        return a_letter == letter_first ? -1 : 1;
    }
    uint64_t a_number = (a_rune == '0' || b_rune == '0') && follows_number(a, at);
    uint64_t b_number = a_number;
    size_t a_digits = read_digits(a, at, &a_number);
    size_t b_digits = read_digits(b, at, &b_number);
    if (a_number != b_number)
        return (int64_t)a_number < (int64_t)b_number ? -1 : 1;
    if (a_digits != b_digits)
        return a_digits < b_digits ? -1 : 1;
    return a_rune < b_rune ? -1 : 1;
}

int yaml_key_order(Span a, Span b, YamlStyle style)
{
    size_t at = 0;
    while (at < a.length && at < b.length && a.data[at] == b.data[at])
        at++;
    if (at == a.length || at == b.length)
        return (a.length > b.length) - (a.length < b.length);
    while (at > 0 && (a.data[at] & 0xC0) == 0x80)
        at--;
    return order_at_difference(a, b, at, style);
}
