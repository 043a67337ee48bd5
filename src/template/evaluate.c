#include "execution.h"

#include "keelson/value/map.h"

Variable *evaluate_variable(Engine *engine, Span name)
{
    for (size_t i = engine->variables.count; i > engine->first_variable; i--) {
        if (span_equal(engine->variables.items[i - 1].name, name))
            return &engine->variables.items[i - 1];
    }
    execution_fail(engine, name, "undefined variable: %.*s", SPAN_FORMAT(name));
    return NULL;
}

static bool call_print(Call *call)
{
    SCOPED(Buffer) text = {0};
    call->receiver.type->print(&text, call->receiver);
    return call_return_buffer(call, &text);
}

static const Function *find_method(const Type *type, Span name)
{
    static const Function print = {"String", "", call_print, 0};
    for (const Function *method = type->methods; method && method->name; method++) {
        if (method->name[0] == name.data[0] && span_is(name, method->name))
            return method;
    }
    return type->print && span_is(name, print.name) ? &print : NULL;
}

static bool has_arguments(Arguments arguments)
{
    return arguments.terms || arguments.piped;
}

/* Replaces `*value` with its method's result, its entry or its field of that name. */
static bool select_one(Engine *engine, const Term *term, Span name, Arguments arguments, Value dot,
                       Value *value)
{
    const Type *type = value->type;
    if (!type && !execution_is_held_nil(*value))
        return true;
    if (!type || (type->kind == KIND_POINTER && value_is_nil(*value)))
        return execution_fail(engine, term->source, "nil pointer evaluating %s.%.*s",
                              type ? type->name : "interface {}", SPAN_FORMAT(name));
    const Function *method = find_method(type, name);
    if (method)
        return call_function(engine, method, *value, term, arguments, dot, value);

    bool is_map = type->kind == KIND_MAP;
    const Value *found = is_map ? map_find(value->map, name) : value_field(*value, name);
    if (!found && !is_map)
        return execution_fail(engine, term->source, "can't evaluate field %.*s in type %s",
                              SPAN_FORMAT(name), type->name);
    if (has_arguments(arguments))
        return execution_fail(engine, term->source, "%.*s is not a method but has arguments",
                              SPAN_FORMAT(name));
    *value = execution_hold(found ? *found : value_zero(type->element));
    return true;
}

/* The value of a term before its selectors. */
static bool evaluate_head(Engine *engine, const Term *term, Value dot, Value *result)
{
    const Variable *variable = NULL;
    switch (term->type) {
    case TERM_DOT:
        *result = dot;
        return true;
    case TERM_VARIABLE:
        variable = evaluate_variable(engine, term->variable);
        *result = variable ? variable->value : VALUE_NIL;
        return variable;
    case TERM_FUNCTION:
        return call_function(engine, term->function, VALUE_NIL, term, (Arguments){0}, dot, result);
    case TERM_PIPELINE:
        return evaluate_pipeline(engine, term->pipeline, dot, result);
    case TERM_CONSTANT:
        *result = term->constant;
        return true;
    case TERM_NUMBER:
        *result = term->number->natural;
        return result->type || execution_fail(engine, term->source, "the number overflows int");
    default:
        *result = VALUE_NIL;
        return true;
    }
}

static bool evaluate_term(Engine *engine, const Term *term, Arguments arguments, Value dot,
                          Value *result)
{
    if (!term->selectors && term->type == TERM_FUNCTION)
        return call_function(engine, term->function, VALUE_NIL, term, arguments, dot, result);
    if (!term->selectors && has_arguments(arguments))
        return execution_fail(engine, term->source, "can't give argument to non-function");
    if (!evaluate_head(engine, term, dot, result))
        return false;
    for (const Selector *selector = term->selectors; selector; selector = selector->next) {
        if (!select_one(engine, term, selector->name, selector->next ? (Arguments){0} : arguments,
                        dot, result))
            return false;
    }
    return true;
}

bool evaluate_operand(Engine *engine, const Term *term, Value dot, Value *result)
{
    return evaluate_term(engine, term, (Arguments){0}, dot, result);
}

static bool bind_variables(Engine *engine, const Pipeline *pipeline, Value value)
{
    for (int i = 0; i < pipeline->variable_count; i++) {
        if (!pipeline->assigns) {
            VECTOR_PUSH(&engine->variables, (Variable){pipeline->variables[i], value});
            continue;
        }
        Variable *variable = evaluate_variable(engine, pipeline->variables[i]);
        if (!variable)
            return false;
        variable->value = value;
    }
    return true;
}

bool evaluate_pipeline(Engine *engine, const Pipeline *pipeline, Value dot, Value *result)
{
    Value piped = VALUE_NIL;
    for (const Command *command = pipeline->commands; command; command = command->next) {
        const Term *first = command->terms;
        Arguments arguments = {first->next, command == pipeline->commands ? NULL : &piped};
        if (first->type == TERM_NIL)
            return execution_fail(engine, first->source, "nil is not a command");
        if (!evaluate_term(engine, first, arguments, dot, result))
            return false;
        piped = execution_release(*result);
    }
    *result = piped;
    return bind_variables(engine, pipeline, piped);
}
