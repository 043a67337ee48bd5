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
    placeholders_yield(rendered, present);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_empty_key_that_somebody_filled_is_left_to_them),
        cmocka_unit_test(test_a_key_that_an_earlier_revision_filled_is_cleared),
        cmocka_unit_test(test_an_empty_text_elsewhere_is_a_value),
        cmocka_unit_test(test_a_null_is_a_placeholder_at_any_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
