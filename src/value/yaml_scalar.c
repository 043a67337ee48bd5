#include "yaml_scalar.h"

#include <ctype.h>
#include <math.h>

#include "encoding.h"
#include "keelson/value/calendar.h"
#include "keelson/value/yaml.h"

static bool resolve_word(Span text, Value *value)
{
    static const struct {
        const char *spellings;
        Value value;
    } words[] = {
        {" true True TRUE y Y yes Yes YES on On ON ", {&type_bool, .boolean = true}},
        {" false False FALSE n N no No NO off Off OFF ", {&type_bool, .boolean = false}},
        {" null Null NULL ~ ", {0}},
        {" .inf .Inf .INF +.inf +.Inf +.INF ", {&type_float64, .number = INFINITY}},
        {" -.inf -.Inf -.INF ", {&type_float64, .number = -INFINITY}},
        {" .nan .NaN .NAN ", {&type_float64, .number = NAN}},
    };
    char padded[sizeof " false "] = " ";
    if (text.length > strlen("false") || memchr(text.data, ' ', text.length) ||
        memchr(text.data, 0, text.length))
        return false;
    memcpy(padded + 1, text.data, text.length);
    padded[text.length + 1] = ' ';
    for (size_t i = 0; i < LENGTH(words); i++) {
        if (strstr(words[i].spellings, padded)) {
            *value = words[i].value;
            return true;
        }
    }
    return false;
}

static bool resolve_float(Span text, Value *value)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!isdigit((unsigned char)text.data[i]) &&
            !(text.data[i] && strchr("+-.eE_", text.data[i])))
            return false;
    }
    *value = value_float(0);
    return number_parse_float(text, &value->number);
}

static bool resolve_number(Span text, Value *value)
{
    SCOPED(Buffer) plain = {0};
    if (memchr(text.data, '_', text.length)) {
        for (size_t i = 0; i < text.length; i++)
            buffer_append(&plain, &text.data[i], text.data[i] != '_');
        text = span_of_buffer(&plain);
    }
    return encoding_parse_integer(text, 0, value) || resolve_float(text, value);
}

bool yaml_scalar_resolve(Span text, Value *value)
{
    if (text.length == 0) {
        *value = VALUE_NIL;
        return true;
    }
    char first = text.data[0];
    if (isdigit((unsigned char)first))
        return resolve_number(text, value);
    if (first == '+' || first == '-')
        return resolve_number(text, value) || resolve_word(text, value);
    if (first == '.')
        return resolve_float(text, value) || resolve_word(text, value);
    return strchr("yntfo~", first | 0x20) && resolve_word(text, value);
}

static bool take_one_of(Span *text, const char *bytes)
{
    bool found = text->length && text->data[0] && strchr(bytes, text->data[0]);
    *text = span_from(*text, found);
    return found;
}

static bool take_run_of(Span *text, const char *bytes)
{
    size_t before = text->length;
    while (take_one_of(text, bytes))
        continue;
    return text->length < before;
}

/* The number that `fewest` to `most` digits make, or -1. */
static int take_number(Span *text, size_t fewest, size_t most)
{
    int number = 0;
    size_t count = 0;
    for (; count < most && count < text->length && isdigit((unsigned char)text->data[count]);
         count++)
        number = number * 10 + text->data[count] - '0';
    *text = span_from(*text, count);
    return count < fewest ? -1 : number;
}

static bool take_field(Span *text, size_t fewest, int lowest, int highest)
{
    int number = take_number(text, fewest, 2);
    return number >= lowest && number <= highest;
}

static bool take_date(Span *text)
{
    int year = take_number(text, 4, 4);
    if (year < 0 || !take_one_of(text, "-"))
        return false;
    int month = take_number(text, 1, 2);
    return month >= 1 && month <= 12 && take_one_of(text, "-") &&
           take_field(text, 1, 1, calendar_days_in_month(year, month));
}

static bool take_clock(Span *text)
{
    return take_field(text, 1, 0, 23) && take_one_of(text, ":") && take_field(text, 1, 0, 59) &&
           take_one_of(text, ":") && take_field(text, 1, 0, 59) &&
           (!take_one_of(text, ".,") || take_run_of(text, "0123456789"));
}

static bool take_zone(Span *text)
{
    return take_one_of(text, "Z") || (take_one_of(text, "+-") && take_field(text, 2, 0, 24) &&
                                      take_one_of(text, ":") && take_field(text, 2, 0, 60));
}

bool yaml_scalar_is_timestamp(Span text)
{
    if (!take_date(&text))
        return false;
    if (take_run_of(&text, " "))
        return take_clock(&text) && text.length == 0;
    if (take_one_of(&text, "Tt"))
        return take_clock(&text) && take_zone(&text) && text.length == 0;
    return text.length == 0;
}

static bool is_base_sixty(Span text)
{
    take_one_of(&text, "+-");
    if (!take_one_of(&text, "0123456789"))
        return false;
    take_run_of(&text, "0123456789_");
    if (!take_one_of(&text, ":"))
        return false;
    do {
        if (!take_field(&text, 1, 0, 59))
            return false;
    } while (take_one_of(&text, ":"));
    if (take_one_of(&text, "."))
        take_run_of(&text, "0123456789_");
    return text.length == 0;
}

bool yaml_scalar_is_ambiguous(Span text)
{
    Value value;
    return yaml_scalar_resolve(text, &value) || yaml_scalar_is_timestamp(text) ||
           is_base_sixty(text);
}

void yaml_scalar_print_float(Buffer *out, double number, bool single)
{
    if (!isfinite(single ? (float)number : number))
        buffer_append_text(out, isnan(number) ? ".nan" : number < 0 ? "-.inf" : ".inf");
    else if (single)
        number_print_float32(out, number);
    else
        number_print_float(out, number, 'g', -1);
}

Value yaml_scalar_as_string(Arena *arena, Value scalar)
{
    SCOPED(Buffer) text = {0};
    switch (value_kind(scalar)) {
    case KIND_BOOL:
        buffer_append_text(&text, scalar.boolean ? "true" : "false");
        break;
    case KIND_INT:
        number_print_int(&text, scalar.integer);
        break;
    case KIND_UINT:
        number_print_uint(&text, scalar.natural);
        break;
    case KIND_FLOAT:
        yaml_scalar_print_float(&text, scalar.number, true);
        break;
    default:
        return scalar;
    }
    return value_string(arena, span_of_buffer(&text));
}
