/* Helm's functions that reach into the engine or beyond it. */
#include "functions.h"

#include "execution.h"
#include "keelson/value/map.h"

enum {
    SELF_INCLUSION_LIMIT = 1000 /* Helm's own */
};

static bool include(Call *call)
{
    Engine *engine = call->engine;
    Template *template = execution_find_template(engine, call->args[0].string);
    if (!template)
        return false;
    if (template->includes > SELF_INCLUSION_LIMIT)
        return error_set_kind(call->err, ERROR_LIMIT,
                              "\"%.200s\" includes itself past the recursion limit of %d",
                              template->name.data, SELF_INCLUSION_LIMIT);
    size_t start = engine->out.length;
    template->includes++;
    bool done = execute_template(engine, template, call->args[1]) &&
                call_return_text(call, span_from(span_of_buffer(&engine->out), start));
    template->includes--;
    buffer_truncate(&engine->out, start);
    return done;
}

static bool render_text(Call *call)
{
    Engine *engine = call->engine;
    Span text = call->args[0].string;
    size_t start = engine->out.length;
    if (span_find(text, span_of("{{")) != SPAN_NOT_FOUND) {
        if (!execute_text(engine, text, call->args[1]))
            return false;
        text = span_from(span_of_buffer(&engine->out), start);
    }
    SCOPED(Buffer) result = {0};
    execution_append_output(&result, text);
    buffer_truncate(&engine->out, start);
    if (span_equal(span_of_buffer(&result), call->args[0].string))
        return call_return(call, call->args[0]);
    return call_return_buffer(call, &result);
}

static bool fail(Call *call)
{
    call->engine->failure.is_deliberate = true;
    return error_set(call->err, "%s", call->args[0].string.data);
}

static bool required(Call *call)
{
    Value value = call->args[1];
    if (!value.type || (value.type == &type_string && value.string.length == 0))
        return fail(call);
    return call_return(call, value);
}

static bool lookup(Call *call)
{
    const EngineOptions *options = &call->engine->options;
    const Value *args = call->args;
    LookupRequest request = {args[0].string.data, args[1].string.data, args[2].string.data,
                             args[3].string.data};
    call->result = value_map(map_new(call->arena));
    return !options->lookup ||
           options->lookup(options->context, &request, call->arena, &call->result, call->err);
}

/* Helm resolves no name unless it is told to, and the renderer has no network. */
static bool get_host_by_name(Call *call)
{
    return call_return_text(call, span_of(""));
}

const Function inclusion_functions[] = {
    {"include", "sa", include, 0},
    {"tpl", "sa", render_text, 0},
    {"fail", "s", fail, 0},
    {"required", "sa", required, 0},
    {"lookup", "ssss", lookup, 0},
    {"getHostByName", "s", get_host_by_name, 0},
    {0},
};
