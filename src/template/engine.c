#include "execution.h"

#include <openssl/crypto.h>

#include "funcs/functions.h"
#include "keelson/value/registry.h"
#include "parser.h"

enum {
    EXPRESSION_SHOWN = 120 /* the bytes of an expression that a message repeats */
};

void engine_preload(void)
{
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    zone_preload();
}

Engine *engine_new(Arena *arena, const EngineOptions *options)
{
    Engine *engine = NEW(Engine);
    engine->arena = arena;
    if (options)
        engine->options = *options;
    if (!engine->options.step_limit)
        engine->options.step_limit = TEMPLATE_STEP_LIMIT;
    if (!engine->options.memory_limit)
        engine->options.memory_limit = TEMPLATE_MEMORY_LIMIT;
    engine->functions = functions_registry(arena);
    engine->templates = map_new(arena);
    engine->parsed_texts = map_new(arena);
    engine->regexes = map_new(arena);
    return engine;
}

void engine_free(Engine *engine)
{
    if (!engine)
        return;
    MAP_EACH (entry, engine->regexes)
        regex_free(registry_thing(&entry->value));
    buffer_clear(&engine->out);
    free(engine->variables.items);
    free(engine);
}

const Function *engine_function(const Engine *engine, const char *name)
{
    return registry_find(engine->functions, span_of(name));
}

static Map *parse(Engine *engine, const char *name, Span text, Error *err)
{
    Source *source = arena_new(engine->arena, sizeof *source);
    *source = (Source){name, text.length ? text : span_of("")};
    return parser_run(engine->arena, source, engine->functions, err);
}

bool engine_parse(Engine *engine, const char *name, Span text, Error *err)
{
    Map *templates = parse(engine, arena_copy(engine->arena, name, strlen(name)), text, err);
    MAP_EACH (entry, templates) {
        const Template *template = registry_thing(&entry->value);
        if (!template->is_blank || !map_find(engine->templates, entry->key))
            registry_set(engine->templates, entry->key, template);
    }
    return templates;
}

Template *execution_find_template(const Engine *engine, Span name)
{
    Template *found = NULL;
    for (const Scope *scope = engine->scope; scope && (!found || found->is_blank);
         scope = scope->outer) {
        Template *template = registry_find(scope->templates, name);
        found = template ? template : found;
    }
    if (!found)
        error_set(engine->err, "no template \"%.200s\" is defined", name.data);
    return found;
}

bool execute_text(Engine *engine, Span text, Value dot)
{
    static const char name[] = "gotpl";
    Map *templates = registry_find(engine->parsed_texts, text);
    if (!templates) {
        templates = parse(engine, name, text, engine->err);
        if (!templates)
            return false;
        registry_set(engine->parsed_texts, text, templates);
    }
    Scope scope = {templates, engine->scope};
    engine->scope = &scope;
    bool done = execute_template(engine, registry_find(templates, span_of(name)), dot);
    engine->scope = scope.outer;
    return done;
}

void execution_append_output(Buffer *out, Span text)
{
    Span mark = span_of("<no value>");
    for (size_t at; (at = span_find(text, mark)) != SPAN_NOT_FOUND;) {
        span_append(out, span_slice(text, 0, at));
        text = span_from(text, at + mark.length);
    }
    span_append(out, text);
}

bool execution_check_limits(Engine *engine)
{
    Error *err = engine->err;
    if (++engine->steps > engine->options.step_limit)
        return error_set_kind(err, ERROR_LIMIT, "the templates are past the limit of %zu steps",
                              engine->options.step_limit);
    if (engine->arena->total > engine->options.memory_limit)
        return error_set_kind(err, ERROR_LIMIT, "the values are past the memory limit of %zu MiB",
                              engine->options.memory_limit >> 20);
    if (engine->out.length > TEMPLATE_OUTPUT_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "the text is past the output limit of %d MiB",
                              TEMPLATE_OUTPUT_LIMIT >> 20);
    if (engine->stack_start - (uintptr_t)__builtin_frame_address(0) > TEMPLATE_STACK_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "the recursion is past the stack limit of %d MiB",
                              TEMPLATE_STACK_LIMIT >> 20);
    return true;
}

bool execution_failed_at(Engine *engine, Span expression)
{
    Place place = {engine->running, expression};
    if (!engine->failure.innermost.template)
        engine->failure.innermost = place;
    if (!engine->failure.outermost.template && engine->depth == 1)
        engine->failure.outermost = place;
    return false;
}

bool execution_fail(Engine *engine, Span expression, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    error_set(engine->err, "%s", message.data);
    return execution_failed_at(engine, expression);
}

static void describe_place(Buffer *out, Place place)
{
    parser_describe_place(out, place.template->source, place.expression.data, true);
}

static void describe_expression(Buffer *out, Place place)
{
    Span text = place.expression;
    describe_place(out, place);
    buffer_printf(out, ": executing \"%.200s\" at <%.*s%s>", place.template->name.data,
                  text.length > EXPRESSION_SHOWN ? EXPRESSION_SHOWN : (int)text.length, text.data,
                  text.length > EXPRESSION_SHOWN ? "..." : "");
}

static bool explain(const Failure *failure, Error *err)
{
    if (!failure->outermost.template)
        return false;
    SCOPED(Buffer) where = {0};
    if (failure->is_deliberate) {
        describe_place(&where, failure->outermost);
        return error_wrap(err, "execution error at (%s)", where.data);
    }
    describe_expression(&where, failure->outermost);
    if (failure->innermost.expression.data != failure->outermost.expression.data) {
        buffer_append_text(&where, ": ");
        describe_expression(&where, failure->innermost);
    }
    return error_wrap(err, "template: %s", where.data);
}

bool engine_render(Engine *engine, const char *name, Value dot, Buffer *out, Error *err)
{
    SCOPED(Error) problem = {0};
    Scope scope = {engine->templates, NULL};
    engine->err = &problem;
    engine->scope = &scope;
    engine->stack_start = (uintptr_t)__builtin_frame_address(0);
    engine->failure = (Failure){0};
    buffer_truncate(&engine->out, 0);

    const Template *template = execution_find_template(engine, span_of(name));
    bool done = template && execute_template(engine, template, dot);
    engine->err = NULL;
    engine->scope = NULL;
    if (!done) {
        explain(&engine->failure, &problem);
        return error_move(err, &problem);
    }
    execution_append_output(out, span_of_buffer(&engine->out));
    return true;
}
