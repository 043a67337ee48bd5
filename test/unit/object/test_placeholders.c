#include "keelson/object/placeholders.h"
#include "unit.h"

/* `live` is given without its metadata, and `theirs` is what another manager has set in it. */
static void assert_yielded(const char *body, const char *live, const char *ours, const char *theirs,
                           const char *wanted)
{
    AUTO(Json) rendered = json_build(body);
    AUTO(Json) present = json_build(live);
    AUTO(Json) expected = json_build(wanted);
    AUTO(char) metadata = text_format("{'managedFields': [{'manager': 'helm', 'fieldsV1': %s}, "
                                      "{'manager': 'other', 'fieldsV1': %s}]}",
                                      ours, theirs);
    json_set(present, "metadata", json_build(metadata));
    placeholders_yield(rendered, present, &(TextList){0});
    assert_true(json_equal(rendered, expected));
}

#define SECRET "'apiVersion': 'v1', 'kind': 'Secret'"

TEST(test_an_empty_key_that_somebody_filled_is_left_to_them)
{
    assert_yielded("{" SECRET ", 'data': {'crt': '', 'empty': '', 'set': 'YQ=='}}",
                   "{'data': {'crt': 'Yg==', 'empty': '', 'set': 'Yg=='}}",
                   "{'f:data': {'f:empty': {}}}", "{'f:data': {'f:crt': {}, 'f:set': {}}}",
                   "{" SECRET ", 'data': {'empty': '', 'set': 'YQ=='}}");
}

TEST(test_a_key_that_an_earlier_revision_filled_is_cleared)
{
    const char *body = "{" SECRET ", 'data': {'token': ''}}";
    assert_yielded(body, "{'data': {'token': 'Yg=='}}", "{'f:data': {'f:token': {}}}", "{}", body);
}

TEST(test_an_empty_text_elsewhere_is_a_value)
{
    const char *body = "{'apiVersion': 'a.test/v1', 'kind': 'Secret', 'data': {'a': ''}}";
    assert_yielded(body, "{'data': {'a': 'b'}}", "{}", "{'f:data': {'f:a': {}}}", body);
}

TEST(test_a_null_is_a_placeholder_at_any_depth)
{
    assert_yielded("{'webhooks': [{'name': 'a', 'ca': null}, {'name': 'b', 'ca': null}]}",
                   "{'webhooks': [{'name': 'b', 'ca': 'x'}, {'name': 'a'}]}", "{}",
                   "{'f:webhooks': {'k:{\\\"name\\\":\\\"b\\\"}': {'f:ca': {}}}}",
                   "{'webhooks': [{'name': 'a', 'ca': null}, {'name': 'b'}]}");
}

#define CLASS "{'f:spec': {'f:class': {}}}"

TEST(test_what_admission_filled_in_stays_whoever_owns_the_null)
{
    const char *body = "{'spec': {'class': null}}", *live = "{'spec': {'class': 'a'}}";
    assert_yielded(body, live, CLASS, "{}", live);
    assert_yielded(body, live, "{}", "{}", "{'spec': {}}");
}

TEST(test_a_null_beside_a_new_type_clears)
{
    const char *body = "{'strategy': {'type': 'Recreate', 'rollingUpdate': null}}";
    assert_yielded(body, "{'strategy': {'type': 'RollingUpdate', 'rollingUpdate': {'a': 1}}}", "{}",
                   "{}", body);
}

TEST(test_a_null_in_place_of_an_earlier_value_clears)
{
    AUTO(Json) body = json_build("{'spec': {'class': null, 'list': [{'a': null, 'b': null}]}}");
    AUTO(Json) earlier = json_build("{'spec': {'class': 'a', 'list': [{'b': null}, {'a': 1}]}}");
    AUTO(Json) live =
        json_build("{'metadata': {'managedFields': [{'manager': 'helm', 'fieldsV1': " CLASS
                   "}]}, 'spec': {'class': 'a'}}");
    SCOPED(TextList) cleared = {0};
    placeholders_list_cleared(body, earlier, &cleared);
    AUTO(char) paths = text_list_join(&cleared, " ");
    assert_string_equal(paths, "/spec/class /spec/list//a");
    placeholders_yield(body, live, &cleared);
    assert_non_null(json_at(body, "spec", "class"));
    assert_int_equal(json_type(json_at(body, "spec", "class")), JSON_NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_empty_key_that_somebody_filled_is_left_to_them),
        cmocka_unit_test(test_a_key_that_an_earlier_revision_filled_is_cleared),
        cmocka_unit_test(test_an_empty_text_elsewhere_is_a_value),
        cmocka_unit_test(test_a_null_is_a_placeholder_at_any_depth),
        cmocka_unit_test(test_what_admission_filled_in_stays_whoever_owns_the_null),
        cmocka_unit_test(test_a_null_beside_a_new_type_clears),
        cmocka_unit_test(test_a_null_in_place_of_an_earlier_value_clears),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
