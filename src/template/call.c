#include "execution.h"

#include "funcs/functions.h"

enum {
    ARGUMENTS_ON_STACK = 6
};

/* The type of each letter in a function's `parameters`; "a" has none. */
static const Type *const parameter_types[0x80] = {
    ['s'] = &type_string,   ['b'] = &type_bool,     ['i'] = &type_int,
    ['l'] = &type_int64,    ['u'] = &type_uint32,   ['f'] = &type_float64,
    ['m'] = &type_map,      ['L'] = &type_list,     ['t'] = &type_time,
    ['d'] = &type_duration, ['z'] = &type_location, ['c'] = &type_certificate,
    ['v'] = &type_version,
};

static bool is_assignable(const Type *given, const Type *wanted)
{
    if (given == wanted)
        return true;
    return (wanted == &type_map || wanted == &type_list) && given->kind == wanted->kind &&
           !given->element;
}

static bool convert(Engine *engine, Span where, const Type *wanted, Value *value)
{
    if (!wanted) {
        *value = execution_release(*value);
        if (value->type && value->type->as_copy)
            value->type = value->type->as_copy;
        return true;
    }
    if (value->type && is_assignable(value->type, wanted)) {
        value->type = wanted;
        return true;
    }
    if (value->type || execution_is_held_nil(*value))
        return execution_fail(engine, where, "wrong type for value; expected %s; got %s",
                              wanted->name, value->type ? value->type->name : "interface {}");
    *value = value_zero(wanted);
    return value_is_nil(*value) ||
           execution_fail(engine, where, "invalid value; expected %s", wanted->name);
}

static bool convert_number(Engine *engine, const Term *term, const Type *wanted, Value *value)
{
    const Number *number = term->number;
    if (wanted->kind == KIND_FLOAT && number->is_real)
        *value = value_float(number->real);
    else if (wanted->kind == KIND_INT && number->is_integer)
        *value = (Value){wanted, .integer = number->integer};
    else if (wanted->kind == KIND_UINT && number->is_integer && number->integer >= 0)
        *value = (Value){wanted, .natural = (uint32_t)number->integer};
    else
        return execution_fail(engine, term->source, "expected %s; found a number", wanted->name);
    return true;
}

static bool evaluate_argument(Engine *engine, const Term *term, const Type *wanted, Value dot,
                              Value *value)
{
    if (term->type == TERM_NUMBER && wanted)
        return convert_number(engine, term, wanted, value);
    return evaluate_operand(engine, term, dot, value) &&
           convert(engine, term->source, wanted, value);
}

/* The type of the next parameter. A repeated one stays the next. */
static const Type *take_parameter(const char **parameters)
{
    const Type *type = parameter_types[(unsigned char)**parameters];
    *parameters += (*parameters)[1] != '*';
    return type;
}

/* `and` and `or` stop at the first argument that decides them. */
static bool call_lazily(Engine *engine, bool stop_at, Arguments arguments, Value dot, Value *result)
{
    for (const Term *term = arguments.terms; term; term = term->next) {
        if (!evaluate_operand(engine, term, dot, result))
            return false;
        if (value_is_true(*result) == stop_at)
            return true;
    }
    if (arguments.piped)
        *result = *arguments.piped;
    return true;
}

static bool check_count(Engine *engine, const Function *function, const Term *site, size_t count)
{
    size_t wanted = strlen(function->parameters);
    bool repeats = wanted && function->parameters[wanted - 1] == '*';
    wanted -= repeats ? 2 : 0;
    return count == wanted || (repeats && count > wanted) ||
           execution_fail(engine, site->source, "wrong number of args for %s: want %s%zu got %zu",
                          function->name, repeats ? "at least " : "", wanted, count);
}

/* Kept apart so that its variables are not on the stack during a recursion. */
__attribute__((noinline)) static bool report(Engine *engine, const Function *function,
                                             const Term *site)
{
    Span expression = site->source;
    for (const Term *term = site->next; term; term = term->next)
        expression.length = (size_t)(term->source.data + term->source.length - expression.data);
    if (!engine->failure.innermost.template && !engine->failure.is_deliberate)
        error_wrap(engine->err, "error calling %s", function->name);
    return execution_failed_at(engine, expression);
}

bool call_function(Engine *engine, const Function *function, Value receiver, const Term *site,
                   Arguments arguments, Value dot, Value *result)
{
    size_t count = arguments.piped != NULL;
    for (const Term *term = arguments.terms; term; term = term->next)
        count++;
    if (!check_count(engine, function, site, count))
        return false;
    if (!execution_check_limits(engine))
        return execution_failed_at(engine, site->source);
    if (!function->body)
        return call_lazily(engine, function->variant, arguments, dot, result);

    Value few[ARGUMENTS_ON_STACK];
    Value *values = count <= LENGTH(few) ? few : arena_new(engine->arena, count * sizeof *values);
    Value *next = values;
    const char *parameters = function->parameters;
    for (const Term *term = arguments.terms; term; term = term->next) {
        if (!evaluate_argument(engine, term, take_parameter(&parameters), dot, next++))
            return false;
    }
    if (arguments.piped) {
        *next = *arguments.piped;
        if (!convert(engine, site->source, take_parameter(&parameters), next))
            return false;
    }

    Call call = {.engine = engine,
                 .arena = engine->arena,
                 .err = engine->err,
                 .is_cheap = engine->options.makes_cheap_keys,
                 .function = function,
                 .receiver = receiver,
                 .args = values,
                 .count = count};
    const Observer *observer = engine->options.observer;
    size_t offset = (size_t)(site->source.data - engine->running->source->text.data);
    if (!(observer ? observer->call(observer->context, &call, offset) : function->body(&call)))
        return report(engine, function, site);
    *result = call.result;
    return true;
}
