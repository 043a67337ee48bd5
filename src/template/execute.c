#include "execution.h"

#include "keelson/value/format.h"
#include "keelson/value/map.h"

typedef enum {
    FLOW_FAILED,
    FLOW_ONWARD,
    FLOW_BREAK,
    FLOW_CONTINUE,
} Flow;

static Flow flow_of(bool done)
{
    return done ? FLOW_ONWARD : FLOW_FAILED;
}

static Flow run_list(Engine *engine, const Node *node, Value dot);

static bool print_result(Engine *engine, Value value)
{
    if (!value.type) {
        buffer_append_text(&engine->out, "<no value>");
        return true;
    }
    if (value.type->as_copy) {
        value.type->print(&engine->out, value);
        return true;
    }
    if (value_kind(value) != KIND_POINTER || value.type->print || value_is_nil(value))
        return format_value(&engine->out, value, engine->err);
    Type pointed = *value.type;
    pointed.kind = KIND_STRUCT;
    return format_value(&engine->out, (Value){&pointed, .object = value.object}, engine->err);
}

static bool run_action(Engine *engine, const Pipeline *pipeline, Value dot)
{
    Value value;
    if (!evaluate_pipeline(engine, pipeline, dot, &value))
        return false;
    return pipeline->variable_count || print_result(engine, value) ||
           execution_failed_at(engine, pipeline->source);
}

static Flow run_choice(Engine *engine, const Node *node, Value dot)
{
    Value value;
    if (!evaluate_pipeline(engine, node->pipeline, dot, &value))
        return FLOW_FAILED;
    if (!value_is_true(value))
        return run_list(engine, node->otherwise, dot);
    return run_list(engine, node->body, node->type == NODE_WITH ? value : dot);
}

static Flow run_turn(Engine *engine, const Node *node, Value key, Value item)
{
    const Pipeline *pipeline = node->pipeline;
    if (!execution_check_limits(engine))
        return flow_of(execution_failed_at(engine, pipeline->source));
    size_t mark = engine->variables.count;
    item = execution_hold(item);
    for (int i = 0; i < pipeline->variable_count; i++) {
        int from_last = pipeline->variable_count - i;
        Variable *variable = pipeline->assigns ? evaluate_variable(engine, pipeline->variables[i])
                                               : &engine->variables.items[mark - (size_t)from_last];
        variable->value = from_last == 1 ? item : key;
    }
    Flow flow = run_list(engine, node->body, item);
    engine->variables.count = mark;
    return flow == FLOW_CONTINUE ? FLOW_ONWARD : flow;
}

/* The body may change the map, so it walks a copy. */
static Flow run_over_map(Engine *engine, const Node *node, Map *map)
{
    size_t count = map_count(map);
    MapEntry *entries = memory_resize(NULL, count, sizeof *entries);
    memcpy(entries, map_entries(map), count * sizeof *entries);
    Flow flow = FLOW_ONWARD;
    for (size_t i = 0; i < count && flow == FLOW_ONWARD; i++)
        flow = run_turn(engine, node, value_string_borrowed(entries[i].key), entries[i].value);
    free(entries);
    return flow;
}

static Flow run_over_sequence(Engine *engine, const Node *node, Value sequence, uint64_t count)
{
    Flow flow = FLOW_ONWARD;
    for (uint64_t i = 0; i < count && flow == FLOW_ONWARD; i++) {
        Value item = {sequence.type, .natural = i};
        if (value_kind(sequence) == KIND_LIST)
            item = sequence.list.items[i];
        else if (value_kind(sequence) == KIND_BYTES)
            item = (Value){&type_uint8, .natural = (unsigned char)sequence.string.data[i]};
        flow = run_turn(engine, node, value_int((int64_t)i), item);
    }
    return flow;
}

static bool count_turns(Engine *engine, const Pipeline *pipeline, Value value, uint64_t *count)
{
    switch (value_kind(value)) {
    case KIND_NIL:
        *count = 0;
        return true;
    case KIND_LIST:
        *count = value.list.count;
        return true;
    case KIND_BYTES:
        *count = value.string.length;
        return true;
    case KIND_MAP:
        *count = map_count(value.map);
        return true;
    case KIND_INT:
    case KIND_UINT:
        *count = value_kind(value) == KIND_INT && value.integer < 0 ? 0 : value.natural;
        return pipeline->variable_count < 2 ||
               execution_fail(engine, pipeline->source,
                              "can't use a number to iterate over more than one variable");
    default:
        return execution_fail(engine, pipeline->source, "range can't iterate over a %s",
                              value.type->name);
    }
}

static Flow run_range(Engine *engine, const Node *node, Value dot)
{
    Value value;
    uint64_t count = 0;
    if (!evaluate_pipeline(engine, node->pipeline, dot, &value) ||
        !count_turns(engine, node->pipeline, value, &count))
        return FLOW_FAILED;
    Flow flow = count == 0                      ? run_list(engine, node->otherwise, dot)
                : value_kind(value) == KIND_MAP ? run_over_map(engine, node, value.map)
                                                : run_over_sequence(engine, node, value, count);
    return flow == FLOW_BREAK ? FLOW_ONWARD : flow;
}

static bool run_template(Engine *engine, const Node *node, Value dot)
{
    Value value = VALUE_NIL;
    const Template *template = execution_find_template(engine, node->template_name);
    if (template && node->pipeline && !evaluate_pipeline(engine, node->pipeline, dot, &value))
        return false;
    return (template && execute_template(engine, template, value)) ||
           execution_failed_at(engine, node->source);
}

static Flow run_node(Engine *engine, const Node *node, Value dot)
{
    switch (node->type) {
    case NODE_TEXT:
        span_append(&engine->out, node->source);
        return FLOW_ONWARD;
    case NODE_ACTION:
        return flow_of(run_action(engine, node->pipeline, dot));
    case NODE_TEMPLATE:
        return flow_of(run_template(engine, node, dot));
    case NODE_BREAK:
        return FLOW_BREAK;
    case NODE_CONTINUE:
        return FLOW_CONTINUE;
    default:
        break;
    }
    size_t mark = engine->variables.count;
    Flow flow =
        node->type == NODE_RANGE ? run_range(engine, node, dot) : run_choice(engine, node, dot);
    engine->variables.count = mark;
    return flow;
}

static Flow run_list(Engine *engine, const Node *node, Value dot)
{
    Flow flow = FLOW_ONWARD;
    for (; node && flow == FLOW_ONWARD; node = node->next) {
        if (!execution_check_limits(engine))
            return flow_of(execution_failed_at(engine, node->source));
        flow = run_node(engine, node, dot);
    }
    return flow;
}

bool execute_template(Engine *engine, const Template *template, Value dot)
{
    if (engine->depth >= TEMPLATE_RECURSION_LIMIT)
        return error_set_kind(engine->err, ERROR_LIMIT,
                              "templates call one another past the recursion limit of %d",
                              TEMPLATE_RECURSION_LIMIT);
    const Template *caller = engine->running;
    size_t caller_first = engine->first_variable;
    engine->running = template;
    engine->first_variable = engine->variables.count;
    engine->depth++;
    VECTOR_PUSH(&engine->variables, (Variable){span_of("$"), dot});

    const Observer *observer = engine->options.observer;
    size_t start = engine->out.length;
    if (observer)
        observer->enter(observer->context, template->name, dot);
    bool done = run_list(engine, template->body, dot) != FLOW_FAILED;
    if (observer)
        observer->leave(observer->context, span_from(span_of_buffer(&engine->out), start));

    engine->depth--;
    engine->variables.count = engine->first_variable;
    engine->first_variable = caller_first;
    engine->running = caller;
    return done;
}
