#include "literal.h"

#include <math.h>

#include "keelson/value/number.h"
#include "keelson/value/quote.h"

static bool has_any(Span text, const char *bytes)
{
    for (size_t i = 0; i < text.length; i++) {
        if (strchr(bytes, text.data[i]))
            return true;
    }
    return false;
}

bool literal_string(Arena *arena, Span token, Value *string)
{
    Span inside = span_slice(token, 1, token.length - 1);
    bool raw = token.data[0] == '`';
    SCOPED(Buffer) text = {0};
    if (memchr(inside.data, raw ? '\r' : '\\', inside.length)) {
        for (size_t i = 0; raw && i < inside.length; i++)
            buffer_append(&text, &inside.data[i], inside.data[i] != '\r');
        if (!raw && !quote_resolve(&text, inside, '"'))
            return false;
        inside = span_of_buffer(&text);
    }
    *string = value_string(arena, inside);
    return true;
}

static Number whole_number(int64_t integer)
{
    return (Number){value_int(integer), true, true, integer, (double)integer};
}

static bool read_character(Span token, Number *number)
{
    SCOPED(Buffer) text = {0};
    if (!quote_resolve(&text, span_slice(token, 1, token.length - 1), '\'') || !text.length)
        return false;
    size_t used = 0;
    Rune rune = rune_next(span_of_buffer(&text), &used);
    *number = whole_number(text.length == 1 ? (unsigned char)text.data[0] : rune);
    return used == text.length;
}

static void set_real(Number *number, double real)
{
    number->is_real = true;
    number->real = real;
    number->is_integer = real == trunc(real) && real >= -0x1p63 && real < 0x1p63;
    number->integer = number->is_integer ? (int64_t)real : 0;
}

/* `text` is without its "i". */
static bool read_complex(Span text, Number *number)
{
    Value *value = &number->natural;
    *value = (Value){.type = &type_complex128, .number = 0, .imaginary = 0};
    for (size_t split = 0; split < text.length; split++) {
        if ((split == 0 || text.data[split] == '+' || text.data[split] == '-') &&
            (split == 0 || number_parse_float(span_slice(text, 0, split), &value->number)) &&
            number_parse_float(span_from(text, split), &value->imaginary)) {
            if (value->imaginary == 0)
                set_real(number, value->number);
            return true;
        }
    }
    return false;
}

bool literal_number(Span token, Number *number)
{
    *number = (Number){0};
    if (token.data[0] == '\'')
        return read_character(token, number);
    if (token.data[token.length - 1] == 'i')
        return read_complex(span_slice(token, 0, token.length - 1), number);

    int64_t integer = 0;
    uint64_t natural = 0;
    double real = 0;
    bool looks_real = has_any(token, ".eEpP");
    if (number_parse_int(token, 0, &integer)) {
        *number = whole_number(integer);
        /* Go takes the "e" of a signed hexadecimal number for an exponent. */
        if (looks_real && token.data[0] != '0')
            number->natural = value_float(number->real);
    } else if (number_parse_uint(token, 0, &natural)) {
        set_real(number, (double)natural);
    } else if (looks_real && number_parse_float(token, &real)) {
        set_real(number, real);
        number->natural = value_float(real);
    }
    return number->is_real;
}
