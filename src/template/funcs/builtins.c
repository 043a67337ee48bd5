/* What text/template itself offers, apart from comparing and escaping. */
#include "functions.h"

#include <inttypes.h>

#include "keelson/value/format.h"
#include "keelson/value/map.h"

static bool negate(Call *call)
{
    return call_return(call, value_bool(!value_is_true(call->args[0])));
}

static bool length(Call *call)
{
    Value value = call->args[0];
    switch (value_kind(value)) {
    case KIND_STRING:
    case KIND_BYTES:
        return call_return(call, value_int((int64_t)value.string.length));
    case KIND_LIST:
        return call_return(call, value_int((int64_t)value.list.count));
    case KIND_MAP:
        return call_return(call, value_int((int64_t)map_count(value.map)));
    default:
        return error_set(call->err, "len of type %s", value_type_name(value));
    }
}

static bool index_once(Value *item, Value key, Error *err)
{
    Kind kind = value_kind(*item);
    if (kind == KIND_MAP) {
        if (key.type != &type_string)
            return error_set(err, "value has type %s; should be string", value_type_name(key));
        const Value *found = map_find(item->map, key.string);
        *item = found ? *found : value_zero(item->type->element);
        return true;
    }
    if (kind != KIND_LIST && kind != KIND_STRING && kind != KIND_BYTES)
        return error_set(err, "can't index item of type %s", value_type_name(*item));
    if (value_kind(key) != KIND_INT && value_kind(key) != KIND_UINT)
        return error_set(err, "cannot index slice/array with type %s", value_type_name(key));
    if (key.natural >= (kind == KIND_LIST ? item->list.count : item->string.length))
        return error_set(err, "index out of range: %" PRId64, key.integer);
    if (kind == KIND_LIST)
        *item = item->list.items[key.natural];
    else
        *item = (Value){&type_uint8, .natural = (unsigned char)item->string.data[key.natural]};
    return true;
}

static bool index_into(Call *call)
{
    Value item = call->args[0];
    if (!item.type)
        return error_set(call->err, "index of untyped nil");
    for (size_t i = 1; i < call->count; i++) {
        if (!index_once(&item, call->args[i], call->err))
            return false;
    }
    return call_return(call, item);
}

/* No value that a chart can reach is a function. */
static bool call_value(Call *call)
{
    return error_set(call->err, "non-function of type %s", value_type_name(call->args[0]));
}

/* `print` puts a space between two arguments of which neither is a string; `println`, always. */
static bool print(Call *call)
{
    bool line = call->function->variant;
    SCOPED(Buffer) text = {0};
    for (size_t i = 0; i < call->count; i++) {
        if (i > 0 && (line || (value_kind(call->args[i - 1]) != KIND_STRING &&
                               value_kind(call->args[i]) != KIND_STRING)))
            buffer_append_byte(&text, ' ');
        if (!format_value(&text, call->args[i], call->err))
            return false;
    }
    buffer_append(&text, "\n", line);
    return call_return_buffer(call, &text);
}

static bool print_formatted(Call *call)
{
    SCOPED(Buffer) text = {0};
    return format_printf(&text, call->args[0].string, call->args + 1, call->count - 1, call->err) &&
           call_return_buffer(call, &text);
}

const Function builtin_functions[] = {
    /* Without a body, the engine evaluates arguments until one is as true as the variant. */
    {"and", "aa*", NULL, false},
    {"or", "aa*", NULL, true},
    {"not", "a", negate, 0},
    {"len", "a", length, 0},
    {"index", "aa*", index_into, 0},
    {"call", "aa*", call_value, 0},
    {"print", "a*", print, false},
    {"println", "a*", print, true},
    {"printf", "sa*", print_formatted, 0},
    {0},
};
