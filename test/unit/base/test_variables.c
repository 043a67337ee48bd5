#include "unit.h"

#include "keelson/base/variables.h"

static const char *look_up(const char *name, bool has_default, void *argument)
{
    (void)has_default;
    (void)argument;
    return text_equal(name, "HOST") ? "a.shop.test" : text_equal(name, "LOUD") ? "YES" : NULL;
}

TEST(test_each_form_is_substituted)
{
    const char *cases[][2] = {
        {"<${HOST}>", "<a.shop.test>"},
        {"${NONE}", ""},
        {"${NONE:=x}${NONE:-y}${NONE=z}", "xyz"},
        {"${LOUD:=x}", "YES"},
        {"${NONE:=${LOUD,,}}", "yes"},
        {"${HOST^} ${HOST^^} ${LOUD,}", "A.shop.test A.SHOP.TEST yES"},
        {"${#HOST}", "11"},
        {"${HOST:2:4} ${HOST:7} ${HOST:99}", "shop test "},
        {"${HOST#*.} ${HOST##*.}", "shop.test test"},
        {"${HOST%.*} ${HOST%%.*}", "a.shop a"},
        {"${HOST/./-} ${HOST//./\\/}", "a-shop.test a/shop/test"},
        {"${HOST/#a/b} ${HOST/%t/x}", "b.shop.test a.shop.tesx"},
        {"$HOST $${HOST} $", "$HOST ${HOST} $"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        SCOPED(Buffer) out = {0};
        assert_true(variables_substitute(&out, cases[i][0], look_up, NULL, NULL));
        assert_string_equal(buffer_text(&out), cases[i][1]);
    }
}

TEST(test_a_malformed_expression_is_refused)
{
    const char *texts[] = {"${", "${}", "${#", "${HOST", "${HOST:=", "${HOST/a/", "${a.b}"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        SCOPED(Buffer) out = {0};
        SCOPED(Error) failure = {0};
        assert_false(variables_substitute(&out, texts[i], look_up, NULL, &failure));
        assert_contains(failure.message, "no variable that Flux can substitute");
    }
}

TEST(test_deep_nesting_is_refused)
{
    SCOPED(Buffer) text = {0};
    SCOPED(Buffer) out = {0};
    SCOPED(Error) failure = {0};
    for (int i = 0; i < 100000; i++)
        buffer_append_text(&text, "${A:=");
    assert_false(variables_substitute(&out, text.data, look_up, NULL, &failure));
    assert_int_equal(failure.kind, ERROR_LIMIT);
}

TEST(test_a_variable_is_found_in_a_message_and_in_a_url)
{
    AUTO(char) plain = variables_find("100% of ${ and ${A_1:=x}");
    AUTO(char) encoded = variables_find("https://example.com/%24%7BPATH%7D");
    assert_string_equal(plain, "${A_1}");
    assert_string_equal(encoded, "${PATH}");
    assert_null(variables_find("$HOST costs 5$"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_form_is_substituted),
        cmocka_unit_test(test_a_malformed_expression_is_refused),
        cmocka_unit_test(test_deep_nesting_is_refused),
        cmocka_unit_test(test_a_variable_is_found_in_a_message_and_in_a_url),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
