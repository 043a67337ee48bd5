#include "functions.h"

#include "keelson/value/format.h"
#include "keelson/value/number.h"

/* "12.00" counts as an integer, as does "12.0.", and "12.5" does not. */
static Span without_zero_fraction(Span text)
{
    size_t last = text.length;
    while (last > 0 && text.data[last - 1] == '.')
        last--;
    size_t end = last;
    while (end > 0 && text.data[end - 1] == '0')
        end--;
    if (end > 0 && end < last && text.data[end - 1] == '.')
        text.length = end - 1;
    return text;
}

int64_t convert_to_integer(Value value)
{
    int64_t integer = 0;
    switch (value_kind(value)) {
    case KIND_BOOL:
        return value.boolean;
    case KIND_INT:
    case KIND_UINT:
        return value.type == &type_duration ? 0 : value.integer;
    case KIND_FLOAT:
        return value.number > -0x1p63 && value.number < 0x1p63 ? (int64_t)value.number : INT64_MIN;
    case KIND_STRING:
        return number_parse_int(without_zero_fraction(value.string), 0, &integer) ? integer : 0;
    default:
        return 0;
    }
}

int64_t convert_decimal(Span text)
{
    size_t sign = text.data[0] == '-' || text.data[0] == '+';
    Span digits = {text.data + sign, strspn(text.data + sign, "0123456789")};
    int64_t number = 0;
    uint64_t size = 0;
    if (number_parse_int(text, 10, &number) || !digits.length ||
        (sign + digits.length < text.length && number_parse_uint(digits, 10, &size)))
        return number;
    return text.data[0] == '-' ? INT64_MIN : INT64_MAX;
}

double convert_to_float(Value value)
{
    double number = 0;
    if (value_kind(value) == KIND_FLOAT)
        return value.number;
    if (value_kind(value) == KIND_UINT)
        return (double)value.natural;
    if (value_kind(value) == KIND_STRING)
        return number_parse_float(value.string, &number) ? number : 0;
    return (double)convert_to_integer(value);
}

bool convert_to_text(Call *call, Value value, Span *text)
{
    if (value.type == &type_string || value.type == &type_bytes) {
        *text = value.string;
        return true;
    }
    SCOPED(Buffer) printed = {0};
    if (!format_value(&printed, value, call->err))
        return false;
    *text = value_string(call->arena, span_of_buffer(&printed)).string;
    return true;
}

bool convert_to_items(Call *call, Value value, List *items)
{
    if (value_kind(value) == KIND_LIST) {
        *items = value.list;
        return true;
    }
    *items = (List){0};
    if (value_kind(value) != KIND_BYTES)
        return error_set(call->err, "expected a list; got %s", value_type_name(value));
    if (!call_check_list(call, value.string.length))
        return false;
    *items = value_list(call->arena, &type_list, value.string.length).list;
    for (size_t i = 0; i < items->count; i++)
        items->items[i] = (Value){&type_uint8, .natural = (unsigned char)value.string.data[i]};
    return true;
}

bool convert_to_strings(Call *call, Value value, Value *strings)
{
    *strings = value;
    if (value.type == &type_string_list)
        return true;
    List items = {&value, 1};
    if ((value_kind(value) == KIND_LIST || value_kind(value) == KIND_BYTES) &&
        !convert_to_items(call, value, &items))
        return false;
    *strings = value_list(call->arena, &type_string_list, items.count);
    strings->list.count = 0;
    size_t total = 0;
    for (size_t i = 0; i < items.count; i++) {
        Span text = {0};
        if (!items.items[i].type)
            continue;
        if (!convert_to_text(call, items.items[i], &text) ||
            !call_check_text(call, total += text.length))
            return false;
        strings->list.items[strings->list.count++] = value_string_borrowed(text);
    }
    return true;
}
