#include "unit.h"

#include "keelson/template/engine.h"
#include "keelson/value/map.h"

typedef struct {
    Arena arena;
    Buffer out;
    Error err;
    EngineOptions options;
    Value dot;
} Run;

static void run_clear(Run *run)
{
    arena_clear(&run->arena);
    buffer_clear(&run->out);
    error_clear(&run->err);
}
DEFINE_SCOPED(Run, run_clear)

static bool render(Run *run, const char *helpers, const char *text)
{
    AUTO(Engine) engine = engine_new(&run->arena, &run->options);
    return engine_parse(engine, "_helpers.tpl", span_of(helpers), &run->err) &&
           engine_parse(engine, "a.yaml", span_of(text), &run->err) &&
           engine_render(engine, "a.yaml", run->dot, &run->out, &run->err);
}

static void assert_fails(const char *helpers, const char *text, const char *message)
{
    SCOPED(Run) run = {0};
    assert_false(render(&run, helpers, text));
    assert_string_equal(run.err.message, message);
}

static void assert_past_limit(EngineOptions options, const char *text, const char *limit)
{
    SCOPED(Run) run = {.options = options};
    assert_false(render(&run, "", text));
    assert_contains(run.err.message, limit);
    assert_int_equal(run.err.kind, ERROR_LIMIT);
}

TEST(test_parse_error_names_template_and_line)
{
    assert_fails("", "a\nb {{ nope }}", "parse error at (a.yaml:2): function \"nope\" not defined");
}

TEST(test_error_names_the_expression_and_the_include_that_led_to_it)
{
    assert_fails("\n{{ define \"h\" }}\n  {{ div 1 . }}{{ end }}", "x: {{ include \"h\" 0 }}",
                 "template: a.yaml:1:6: executing \"a.yaml\" at <include \"h\" 0>: "
                 "_helpers.tpl:3:5: executing \"h\" at <div 1 .>: "
                 "error calling div: integer divide by zero");
}

TEST(test_fail_gives_the_charts_own_words)
{
    assert_fails("{{ define \"h\" }}{{ fail \"set a name\" }}{{ end }}", "\n{{ include \"h\" . }}",
                 "execution error at (a.yaml:2:3): set a name");
}

TEST(test_later_definition_wins_unless_it_is_blank)
{
    SCOPED(Run) run = {0};
    assert_true(render(&run, "{{ define \"a\" }}1{{ end }}{{ define \"b\" }}2{{ end }}",
                       "{{ define \"a\" }}3{{ end }}{{ define \"b\" }} {{ end }}"
                       "{{ template \"a\" }}{{ template \"b\" }}"));
    assert_string_equal(run.out.data, "32");
}

TEST(test_engine_renders_again_after_a_failure)
{
    SCOPED(Run) run = {0};
    AUTO(Engine) engine = engine_new(&run.arena, NULL);
    assert_true(engine_parse(engine, "a", span_of("x{{ tpl \"{{ div 6 . }}\" . }}"), NULL));
    assert_false(engine_render(engine, "a", value_int(0), &run.out, NULL));
    assert_true(engine_render(engine, "a", value_int(2), &run.out, NULL));
    assert_string_equal(run.out.data, "x3");
}

TEST(test_tpl_parses_each_text_once)
{
    SCOPED(Run) run = {.options.memory_limit = 256 << 10};
    assert_true(render(&run, "", "{{ range 5000 }}{{ tpl \"{{ if 0 }}{{ end }}\" . }}{{ end }}"));
}

TEST(test_appending_in_a_loop_takes_linear_memory)
{
    SCOPED(Run) run = {.options.memory_limit = 4 << 20};
    assert_true(render(&run, "",
                       "{{ $l := list }}{{ range 20000 }}{{ $l = append $l . }}{{ end }}"
                       "{{ len $l }} {{ last $l }}"));
    assert_string_equal(run.out.data, "20000 19999");
}

static bool look_up(void *context, const LookupRequest *request, Arena *arena, Value *found,
                    Error *err)
{
    if (strcmp(request->namespace, context) != 0)
        return error_set_kind(err, ERROR_FORBIDDEN, "%s is forbidden", request->kind);
    *found = value_map(map_new(arena));
    map_put(found->map, "name", value_text(arena, request->name));
    return true;
}

TEST(test_lookup_asks_the_caller_and_keeps_its_error)
{
    SCOPED(Run) run = {.options = {.lookup = look_up, .context = "own"}};
    assert_true(render(&run, "", "{{ (lookup \"v1\" \"Secret\" \"own\" \"s\").name }}"));
    assert_string_equal(run.out.data, "s");
    assert_false(render(&run, "", "{{ lookup \"v1\" \"Secret\" \"other\" \"s\" }}"));
    assert_int_equal(run.err.kind, ERROR_FORBIDDEN);
    assert_contains(run.err.message, "Secret is forbidden");
}

static bool scaled(Call *call)
{
    return call_return(call,
                       value_int(call->receiver.object.fields[0].integer * call->args[0].integer));
}

TEST(test_callers_type_has_fields_methods_and_json_names)
{
    static const Field fields[] = {{"Size", "size", false}, {"Note", "note", true}, {0}};
    static const Function methods[] = {{"Scaled", "i", scaled, 0}, {0}};
    static const Type type = {"*shop.Box", KIND_POINTER, .fields = fields, .methods = methods};
    SCOPED(Run) run = {0};
    run.dot =
        value_object(&run.arena, &type, (Value[]){value_int(3), value_zero(&type_string)}, NULL);
    assert_true(
        render(&run, "", "{{ .Size }} {{ 2 | .Scaled }} {{ toJson . }} {{ . }} {{ kindOf . }}"));
    assert_string_equal(run.out.data, "3 6 {\"size\":3} {3 } ptr");
    assert_false(render(&run, "", "{{ .Colour }}"));
    assert_contains(run.err.message, "can't evaluate field Colour in type *shop.Box");
}

TEST(test_endless_recursion_is_refused)
{
    const char *texts[] = {
        "{{ template \"a.yaml\" }}",
        "{{ include \"a.yaml\" . }}",
        "{{ tpl \"{{ tpl . . }}\" \"{{ tpl . . }}\" }}",
    };
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_past_limit((EngineOptions){0}, texts[i], "recursion");
}

TEST(test_nesting_is_refused_alone_and_inside_a_recursion)
{
    for (size_t depth = TEMPLATE_NESTING_LIMIT; depth <= TEMPLATE_NESTING_LIMIT + 1; depth++) {
        SCOPED(Buffer) text = {0};
        buffer_append_text(&text, "{{ ");
        span_append_fill(&text, '(', depth);
        buffer_append_text(&text, "include \"a.yaml\" .");
        span_append_fill(&text, ')', depth);
        buffer_append_text(&text, " }}");
        assert_past_limit((EngineOptions){0}, text.data,
                          depth > TEMPLATE_NESTING_LIMIT ? "nesting limit" : "stack limit");
    }
}

TEST(test_long_loop_is_refused)
{
    assert_past_limit((EngineOptions){.step_limit = 1000}, "{{ range 1000000000000 }}{{ end }}",
                      "limit of 1000 steps");
}

TEST(test_growing_values_are_refused)
{
    assert_past_limit((EngineOptions){.memory_limit = 1 << 20},
                      "{{ range 1000000 }}{{ $_ := until 100 }}{{ end }}", "memory limit of 1 MiB");
}

TEST(test_huge_results_are_refused)
{
    const struct {
        const char *text;
        const char *limit;
    } cases[] = {
        {"{{ repeat 9223372036854775807 \"ab\" }}", "output limit of 64 MiB"},
        {"{{ indent 9223372036854775807 \"\\n\\n\" }}", "output limit"},
        {"{{ randAlpha 100000000 }}", "output limit"},
        {"{{ $s := repeat 1000 (repeat 1000 \"a\") }}{{ range 100 }}{{ $s }}{{ end }}",
         "output limit"},
        {"{{ $s := repeat 100000 \"a\" }}{{ replace \"a\" $s $s }}", "output limit"},
        {"{{ $s := repeat 100000 \"a\" }}{{ regexReplaceAll \"a\" $s $s }}", "output limit"},
        {"{{ $l := repeat 100000 \"a\" }}{{ range 40 }}{{ $l = list $l $l }}{{ end }}{{ print $l "
         "}}",
         "output limit"},
        {"{{ until 1000000000000 }}", "limit of 4000000 items"},
        {"{{ $d := dict }}{{ set $d \"d\" $d | toYaml }}", "nesting limit"},
        {"{{ $d := dict }}{{ set $d \"d\" $d | toToml }}", "limit of 1000 levels"},
        {"{{ repeat 2000 \"[\" | print \"a = \" | fromToml }}", "nesting limit"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_past_limit((EngineOptions){0}, cases[i].text, cases[i].limit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parse_error_names_template_and_line),
        cmocka_unit_test(test_error_names_the_expression_and_the_include_that_led_to_it),
        cmocka_unit_test(test_fail_gives_the_charts_own_words),
        cmocka_unit_test(test_later_definition_wins_unless_it_is_blank),
        cmocka_unit_test(test_engine_renders_again_after_a_failure),
        cmocka_unit_test(test_tpl_parses_each_text_once),
        cmocka_unit_test(test_appending_in_a_loop_takes_linear_memory),
        cmocka_unit_test(test_lookup_asks_the_caller_and_keeps_its_error),
        cmocka_unit_test(test_callers_type_has_fields_methods_and_json_names),
        cmocka_unit_test(test_endless_recursion_is_refused),
        cmocka_unit_test(test_nesting_is_refused_alone_and_inside_a_recursion),
        cmocka_unit_test(test_long_loop_is_refused),
        cmocka_unit_test(test_growing_values_are_refused),
        cmocka_unit_test(test_huge_results_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
