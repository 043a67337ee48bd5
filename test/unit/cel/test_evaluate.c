#include "unit.h"

#include "keelson/cel/cel.h"
#include "keelson/cel/formats.h"

#define VARIABLES \
    "{'spec': {'n': 9007199254740993, 'x': 1.5, 'none': null, 'list': [3, 1, 2]}, 'type': 'tls'}"

/* "true", "false", or what went wrong and at which stage. */
static char *outcome(const char *source, CelDialect dialect)
{
    SCOPED(Error) err = {0};
    SCOPED(Arena) arena = {0};
    AUTO(Json) object = json_build(VARIABLES);
    AUTO(CelProgram) program = cel_compile(span_of(source), dialect, &err);
    CelValue result;
    if (!program || !cel_check_calls(program, &err))
        return text_format("refused: %s", err.message);
    if (!cel_evaluate(program, cel_from_json(&arena, object, NULL), &arena, &result, &err))
        return text_format("unknown: %s", err.message);
    if (result.kind == CEL_ERROR)
        return text_format("error: %s", result.error);
    assert_int_equal(result.kind, CEL_BOOL);
    return text_copy(result.boolean ? "true" : "false");
}

static void expect_in(CelDialect dialect, const char *source, const char *wanted)
{
    AUTO(char) got = outcome(source, dialect);
    if (!text_starts_with(got, wanted))
        fail_msg("%.200s gives %s", source, got);
}

#define expect(source, wanted) expect_in(CEL_KUBERNETES, source, wanted)
#define holds(source) expect(source, "true")

static char *repeated(const char *before, const char *middle, const char *after, int count)
{
    Buffer text = {0};
    for (int i = 0; i <= 2 * count; i++)
        buffer_append_text(&text, i < count ? before : i == count ? middle : after);
    return buffer_take(&text);
}

TEST(test_fields_are_variables_and_keep_every_digit)
{
    holds("spec.n - 9007199254740992 == 1 && spec.x == 1.5 && spec.none == null");
    holds("type == 'tls' && type(spec.n) == int");
    holds("has(spec.none) && !has(spec.other) && spec.?other.deeper.orValue(4) == 4");
    expect("spec.other == 1", "error: no such key: other");
    expect("status.ready", "error: no such variable: status");
}

TEST(test_logic_absorbs_errors_on_either_side)
{
    holds("(1 / 0 == 1 || true) && !(spec.other && false)");
    holds("[0, 1].exists(n, 1 / n == 1) && ![0, 1].all(n, 1 / n == 2)");
    expect("1 / 0 == 1 || false", "error: division by zero");
    expect("9223372036854775807 + 1 > 0", "error: overflow");
}

TEST(test_macros_nest_and_shadow)
{
    holds("spec.list.all(a, spec.list.exists_one(b, a == b))");
    holds("[[1], [2, 3]].map(a, a.map(a, a * 2)) == [[2], [4, 6]]");
    holds("spec.list.sortBy(n, -n) == [3, 2, 1] && spec.list.filter(spec, spec > 2) == [3]");
    holds("{'a': 1}.transformMapEntry(k, v, {v: k}) == {1: 'a'}");
}

TEST(test_the_sum_of_nothing_is_the_zero_that_is_wanted)
{
    holds("[].sum() == 0 && [].sum() + 0.5 == 0.5 && [].sum() < duration('1s')");
    holds("[].sum().getSeconds() == 0");
}

TEST(test_kubernetes_libraries)
{
    holds("quantity('1.5Gi').isGreaterThan(quantity('1610612735')) && !isQuantity('1 Gi')");
    holds("!quantity('1000m').isInteger() && quantity('2k').sub(1).asInteger() == 1999");
    holds("url('https://[::1]:80/a b?k=1&k=%32#f').getQuery() == {'k': ['1', '2']}");
    holds("url('/a b').getEscapedPath() == '/a%20b' && !isURL('a/b')");
    holds("cidr('10.1.0.0/15').containsIP('10.0.0.1') && string(ip('::1:0')) == '::1:0'");
    holds("semver('v01.2', true) == semver('1.2.0+b') && !isSemver('1.2')");
    holds("format.dns1123Label().validate('A').hasValue() && !format.named('x').hasValue()");
    holds("'a1b22'.findAll('[0-9]*') == ['', '1', '22'] && sets.contains([1, 2], [2.0])");
    holds("timestamp('2024-06-30T23:00:00Z').getDate('Europe/Paris') == 1");
}

TEST(test_includes_searches_a_list_and_compares_anything_else)
{
    holds("spec.list.includes(2) && spec.list.includes(2.0) && !spec.list.includes(4)");
    holds("[[1]].includes([1]) && ![1].includes([1]) && ![].includes(null)");
    holds("type.includes('tls') && !type.includes('tl') && !type.includes(['tls'])");
    holds("spec.none.includes(null) && {'a': 1}.includes({'a': 1}) && !{'a': 1}.includes('a')");
    expect("spec.other.includes(1)", "error: no such key: other");
}

TEST(test_format_has_two_dialects)
{
    holds("'%s %.1f'.format([['a'], 1234.5]) == '[\"a\"] 1,234.5'");
    expect_in(CEL_STANDARD, "'%s %.1f'.format([['a'], 1234.5]) == '[a] 1234.5'", "true");
}

TEST(test_a_mistake_is_named_with_its_place)
{
    expect("spec.n ==", "refused: a value is missing at byte 10");
    expect("(true", "refused: \")\" is missing at byte 6");
    expect("'open", "refused: a string that does not end at byte 1");
    expect("spec.n = 1", "refused: an unexpected character at byte 8");
    expect("has(spec)", "refused: has() lacks a field");
    expect("spec.list.lenght() > 0", "refused: lenght() is unknown");
    expect("type.matches('(')", "refused: matches() has a regular expression");
}

TEST(test_depth_and_length_are_limited)
{
    AUTO(char) brackets = repeated("(", "true", ")", 10000);
    AUTO(char) chain = repeated("", "1", "+1", 10000);
    AUTO(char) terms = repeated("", "true", "&&true", 10000);
    AUTO(char) too_long = repeated(" ", "true", " ", CEL_SOURCE_LIMIT);
    expect(brackets, "refused: too deep");
    expect(chain, "refused: too deep");
    holds(terms);
    expect(too_long, "refused: it is past the limit");
}

TEST(test_no_operator_absorbs_a_spent_budget)
{
    AUTO(char) doubling = repeated("", "['ab']", ".map(s, s + s)", 40);
    AUTO(char) source = text_format("size(%s) == 1 || true", doubling);
    expect(source, "unknown: it takes too much memory");
    expect("size(lists.range(9223372036854775807)) > 0", "unknown: it takes too much memory");
    expect("[lists.range(9999)].all(l, l.all(a, !(-1 in l))) || true",
           "unknown: it takes too many steps");
}

TEST(test_string_formats)
{
    static const char *const cases[][3] = {
        {"date-time", "2030-01-02t03:04:05.6z", "2030-02-30T03:04:05Z"},
        {"duration", "3 days", "3"},
        {"ipv4", "010.0.0.1", "::1"},
        {"hostname", "a-b.example", "a-b-c"},
        {"email", "Ann <ann@example.com>", "ann"},
        {"email", "Ann < ann@example.com>", "Ann <ann@example.com >"},
        {"isbn", "0-306-40615-2", "0-306-40615-3"},
        {"byte", "YQ==", ""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_true(string_format_fits(string_format_named(cases[i][0]), span_of(cases[i][1])));
        assert_false(string_format_fits(string_format_named(cases[i][0]), span_of(cases[i][2])));
    }
    assert_null(string_format_named("colour"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fields_are_variables_and_keep_every_digit),
        cmocka_unit_test(test_logic_absorbs_errors_on_either_side),
        cmocka_unit_test(test_macros_nest_and_shadow),
        cmocka_unit_test(test_the_sum_of_nothing_is_the_zero_that_is_wanted),
        cmocka_unit_test(test_kubernetes_libraries),
        cmocka_unit_test(test_includes_searches_a_list_and_compares_anything_else),
        cmocka_unit_test(test_format_has_two_dialects),
        cmocka_unit_test(test_a_mistake_is_named_with_its_place),
        cmocka_unit_test(test_depth_and_length_are_limited),
        cmocka_unit_test(test_no_operator_absorbs_a_spent_budget),
        cmocka_unit_test(test_string_formats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
