#include "unit.h"

#include "keelson/json/patch.h"

static Json *parse(const char *text)
{
    return json_parse(text, strlen(text), NULL);
}

TEST(test_numbers_and_nuls_are_printed_as_they_were_read)
{
    const char *text = "{\"a\\\"1\":[9007199254740993,1000000000000000,-0.1,7,1e400],"
                       "\"b\":\"x\\u0000\\u009b\\u2028\xc3\xa9y\\\\u0000\"}";
    AUTO(Json) json = parse(text);
    AUTO(Json) copy = json_copy(json);
    AUTO(char) printed = json_print(copy);
    assert_string_equal(printed, text);
}

TEST(test_equality_ignores_key_order_and_spelling_but_not_case_or_last_digits)
{
    static const struct {
        const char *a, *b;
        bool equal;
    } cases[] = {
        {"{\"a\":1,\"b\":[1.50]}", "{\"b\":[1.5],\"a\":1.0}", true},
        {"{\"a\":1}", "{\"A\":1}", false},
        {"[1,2]", "[2,1]", false},
        {"[[],[1]]", "[[1],[]]", false},
        {"9007199254740993", "9007199254740992", false},
        {"\"1\"", "1", false},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO(Json) a = parse(cases[i].a);
        AUTO(Json) b = parse(cases[i].b);
        assert_int_equal(json_equal(a, b), cases[i].equal);
        assert_int_equal(text_equal(json_digest(a).text, json_digest(b).text), cases[i].equal);
    }
}

TEST(test_the_stored_form_of_digests_holds)
{
    static const char canonical[] = "o,a\0a,\0d1\0,\0sx\0\0,b\0b1\0";
    AUTO(Json) json = parse("{\"b\":true,\"a\":[1,\"x\"]}");
    assert_string_equal(json_digest(json).text, digest_of(canonical, sizeof canonical).text);
}

TEST(test_deep_trees_compare_and_deeper_ones_are_refused)
{
    SCOPED(Buffer) text = {0};
    for (int i = 0; i < 900; i++)
        buffer_append_text(&text, "{\"a\":");
    buffer_append_text(&text, "1");
    for (int i = 0; i < 900; i++)
        buffer_append_text(&text, "}");
    AUTO(Json) a = json_parse_buffer(&text, NULL);
    AUTO(Json) b = json_copy(a);
    assert_true(a && json_equal(a, b));
    memset(text.data, '[', text.length);
    assert_null(json_parse_buffer(&text, NULL));
}

TEST(test_arguments_of_a_literal_stay_values)
{
    const char *hostile = "', 'admin': \"true\" %s";
    AUTO(Json) json = json_build("{'name': %s, 'none': %s}", hostile, NULL);
    assert_int_equal(json_count(json), 2);
    assert_string_equal(json_text(json, "name"), hostile);
    assert_int_equal(json_type(json_at(json, "none")), JSON_NULL);
}

TEST(test_untrusted_text_is_limited_by_its_number_of_values)
{
    SCOPED(Buffer) text = {0};
    SCOPED(Error) err = {0};
    buffer_append_text(&text, "[\",,,\",1,1]");
    size_t values = 999997;
    AUTO(Json) last = json_parse_untrusted(&text, &values, &err);
    assert_non_null(last);
    assert_null(json_parse_untrusted(&text, &values, &err));
    assert_int_equal(err.kind, ERROR_LIMIT);
}

TEST(test_each_patch_operation)
{
    AUTO(Json) json = json_build("{'a/b': {'~': 1}, 'list': [1, 3], 'gone': 0}");
    AUTO(Json) patch = json_build("[{'op': 'test', 'path': '/a~1b/~0', 'value': 1},"
                                  " {'op': 'add', 'path': '/list/1', 'value': 2},"
                                  " {'op': 'add', 'path': '/list/-', 'value': 4},"
                                  " {'op': 'replace', 'path': '/list/0', 'value': null},"
                                  " {'op': 'copy', 'from': '/list/3', 'path': '/four'},"
                                  " {'op': 'move', 'from': '/a~1b', 'path': '/moved'},"
                                  " {'op': 'remove', 'path': '/gone'}]");
    AUTO(Json) expected = json_build("{'list': [null, 2, 3, 4], 'four': 4, 'moved': {'~': 1}}");
    assert_true(json_patch_apply(json, patch, NULL));
    assert_true(json_equal(json, expected));
}

TEST(test_a_patch_that_misses_or_explodes_is_refused)
{
    static const char *const operations[] = {
        "{'op': 'add', 'path': '/list/9', 'value': 1}",
        "{'op': 'replace', 'path': '/absent', 'value': 1}",
        "{'op': 'add', 'path': '', 'value': 1}",
        "{'op': 'frob', 'path': '/list'}",
        "{'op': 'copy', 'from': '/list', 'path': '/list/-'}",
    };
    for (size_t i = 0; i < LENGTH(operations); i++) {
        AUTO(Json) json = json_build("{'list': [1]}");
        AUTO(Json) patch = json_array();
        for (int repeat = 0; repeat < 60; repeat++)
            json_append(patch, json_build(operations[i]));
        assert_false(json_patch_apply(json, patch, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_and_nuls_are_printed_as_they_were_read),
        cmocka_unit_test(test_equality_ignores_key_order_and_spelling_but_not_case_or_last_digits),
        cmocka_unit_test(test_the_stored_form_of_digests_holds),
        cmocka_unit_test(test_deep_trees_compare_and_deeper_ones_are_refused),
        cmocka_unit_test(test_arguments_of_a_literal_stay_values),
        cmocka_unit_test(test_untrusted_text_is_limited_by_its_number_of_values),
        cmocka_unit_test(test_each_patch_operation),
        cmocka_unit_test(test_a_patch_that_misses_or_explodes_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
