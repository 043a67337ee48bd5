#include "encoding.h"

#include <ctype.h>
#include <math.h>

#include "keelson/base/base64.h"

bool encoding_check_depth(int depth, Error *err)
{
    return depth <= VALUE_DEPTH_LIMIT ||
           error_set_kind(err, ERROR_LIMIT, "lists and maps are past the nesting limit of %d",
                          VALUE_DEPTH_LIMIT);
}

bool encoding_check_limits(const Buffer *out, int depth, Error *err)
{
    if (out->length > VALUE_TEXT_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "the text is past the output limit of %d MiB",
                              VALUE_TEXT_LIMIT >> 20);
    return encoding_check_depth(depth, err);
}

bool encoding_check_number(Value value, Error *err)
{
    if (value_kind(value) == KIND_COMPLEX)
        return error_set_kind(err, ERROR_INVALID, "json: unsupported type: complex128");
    if (value_kind(value) != KIND_FLOAT || isfinite(value.number))
        return true;
    SCOPED(Buffer) text = {0};
    number_print_float(&text, value.number, 'g', -1);
    return error_set_kind(err, ERROR_INVALID, "json: unsupported value: %s", text.data);
}

size_t encoding_field_count(const Type *type)
{
    size_t count = 0;
    while (type->fields && type->fields[count].name)
        count++;
    return count;
}

const char *encoding_field_key(Value object, size_t index)
{
    const Field *field = &object.type->fields[index];
    const char *key = field->json_name ? field->json_name : field->name;
    if (islower((unsigned char)field->name[0]) || strcmp(key, "-") == 0 ||
        (field->omit_empty && !value_is_true(object.object.fields[index])))
        return NULL;
    return key;
}

bool encoding_as_text(Buffer *out, Value value)
{
    if (value_kind(value) == KIND_BYTES)
        base64_encode(out, value.string.data, value.string.length);
    else if (!value_is_nil(value) && value.type->encodes_as_text)
        (value.type->encode ? value.type->encode : value.type->print)(out, value);
    else
        return false;
    return true;
}

bool encoding_parse_integer(Span text, int base, Value *integer)
{
    int64_t small = 0;
    uint64_t large = 0;
    if (number_parse_int(text, base, &small))
        *integer = value_int64(small);
    else if (number_parse_uint(text, base, &large))
        *integer = value_uint64(large);
    else
        return false;
    return true;
}

Value encoding_widen(Value value)
{
    if (value_kind(value) == KIND_INT)
        return value_float((double)value.integer);
    return value_kind(value) == KIND_UINT ? value_float((double)value.natural) : value;
}
