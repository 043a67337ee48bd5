/* Functions that ask what a value is, and those that choose by whether it is empty. */
#include "functions.h"

static bool type_of(Call *call)
{
    return call_return(call, value_string_borrowed(span_of(value_type_name(call->args[0]))));
}

static bool kind_of(Call *call)
{
    return call_return(call, value_string_borrowed(span_of(value_kind_name(call->args[0]))));
}

/* With a variant, a pointer to the type will do. */
static bool type_is(Call *call)
{
    const char *name = value_type_name(call->args[1]);
    Span wanted = call->args[0].string;
    bool like = call->function->variant && name[0] == '*' && span_is(wanted, name + 1);
    return call_return(call, value_bool(like || span_is(wanted, name)));
}

static bool kind_is(Call *call)
{
    return call_return(call,
                       value_bool(span_is(call->args[0].string, value_kind_name(call->args[1]))));
}

static bool deep_equal(Call *call)
{
    return call_return(call, value_bool(value_equal(call->args[0], call->args[1])));
}

static bool deep_copy(Call *call)
{
    if (!call->args[0].type)
        return error_set(call->err, "cannot copy nil");
    return value_copy(call->arena, call->args[0], &call->result, call->err);
}

static bool or_default(Call *call)
{
    return call_return(call, call->args[call->count > 1 && value_is_true(call->args[1])]);
}

static bool empty(Call *call)
{
    return call_return(call, value_bool(!value_is_true(call->args[0])));
}

static const Value *first_that_is(const Call *call, bool truth)
{
    for (size_t i = 0; i < call->count; i++) {
        if (value_is_true(call->args[i]) == truth)
            return &call->args[i];
    }
    return NULL;
}

static bool coalesce(Call *call)
{
    const Value *found = first_that_is(call, true);
    return call_return(call, found ? *found : VALUE_NIL);
}

static bool all(Call *call)
{
    return call_return(call, value_bool(!first_that_is(call, false)));
}

static bool any(Call *call)
{
    return call_return(call, value_bool(first_that_is(call, true)));
}

static bool ternary(Call *call)
{
    return call_return(call, call->args[!call->args[2].boolean]);
}

const Function reflection_functions[] = {
    {"typeOf", "a", type_of, 0},
    {"kindOf", "a", kind_of, 0},
    {"typeIs", "sa", type_is, false},
    {"typeIsLike", "sa", type_is, true},
    {"kindIs", "sa", kind_is, 0},
    {"deepEqual", "aa", deep_equal, 0},
    {"deepCopy", "a", deep_copy, 0},
    {"mustDeepCopy", "a", deep_copy, 0},
    {"default", "aa*", or_default, 0},
    {"empty", "a", empty, 0},
    {"coalesce", "a*", coalesce, 0},
    {"all", "a*", all, 0},
    {"any", "a*", any, 0},
    {"ternary", "aab", ternary, 0},
    {0},
};
