#include "functions.h"

#include "order.h"

static bool is_integer(Value value)
{
    return value_kind(value) == KIND_INT || value_kind(value) == KIND_UINT;
}

/* What is unordered, as NaN is, counts as greater. */
static int order_of(bool less, bool equal)
{
    return less ? -1 : !equal;
}

static int compare_integers(Value a, Value b)
{
    bool a_negative = value_kind(a) == KIND_INT && a.integer < 0;
    bool b_negative = value_kind(b) == KIND_INT && b.integer < 0;
    if (a_negative != b_negative)
        return order_of(a_negative, false);
    return order_of(a.natural < b.natural, a.natural == b.natural);
}

static bool incompatible(Value a, Value b, Error *err)
{
    return error_set(err, "incompatible types for comparison: %s and %s", value_type_name(a),
                     value_type_name(b));
}

static bool are_equal(Value a, Value b, bool *equal, Error *err)
{
    Kind kind = value_kind(a);
    if (is_integer(a) && is_integer(b)) {
        *equal = compare_integers(a, b) == 0;
    } else if (a.type && b.type && kind != value_kind(b)) {
        return incompatible(a, b, err);
    } else if (value_is_nil(a) || value_is_nil(b)) {
        *equal = value_is_nil(a) == value_is_nil(b);
    } else if (kind == KIND_STRING) {
        *equal = span_equal(a.string, b.string);
    } else if (kind == KIND_POINTER) {
        *equal = a.object.fields == b.object.fields && a.object.state == b.object.state;
    } else if (kind == KIND_BYTES || kind == KIND_LIST || kind == KIND_MAP) {
        return error_set(err, "non-comparable type %s", value_type_name(b));
    } else {
        *equal = value_equal(a, b);
    }
    return true;
}

static bool equals_any(Call *call)
{
    if (call->count < 2)
        return error_set(call->err, "missing argument for comparison");
    bool equal = false;
    for (size_t i = 1; i < call->count && !equal; i++) {
        if (!are_equal(call->args[0], call->args[i], &equal, call->err))
            return false;
    }
    return call_return_order(call, !equal);
}

static bool compare(Call *call)
{
    Value a = call->args[0];
    Value b = call->args[1];
    int order = 0;
    if (is_integer(a) && is_integer(b))
        order = compare_integers(a, b);
    else if (a.type && b.type && value_kind(a) != value_kind(b))
        return incompatible(a, b, call->err);
    else if (b.type && value_kind(a) == KIND_FLOAT)
        order = order_of(a.number < b.number, a.number == b.number);
    else if (b.type && value_kind(a) == KIND_STRING)
        order = order_of(span_compare(a.string, b.string) < 0, span_equal(a.string, b.string));
    else
        return error_set(call->err, "invalid type for comparison");
    return call_return_order(call, order);
}

const Function comparison_functions[] = {
    {"eq", "aa*", equals_any, EQUAL},
    {"ne", "aa", equals_any, LESS | GREATER},
    {"lt", "aa", compare, LESS},
    {"le", "aa", compare, LESS | EQUAL},
    {"gt", "aa", compare, GREATER},
    {"ge", "aa", compare, GREATER | EQUAL},
    {0},
};
