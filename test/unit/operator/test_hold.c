#include "decide/given_keys.h"
#include "decide/hold.h"
#include "keelson/operator/import.h"
#include "unit.h"

TEST(test_a_values_file_is_empty_however_it_was_saved)
{
    const char *empty[] = {"", " \r\n", "\xEF\xBB\xBF# a: 1\r\n", "---\n# soon\n...\n"};
    for (size_t i = 0; i < LENGTH(empty); i++)
        assert_int_equal(values_content_of(empty[i], false), VALUES_EMPTY);
    assert_int_equal(values_content_of("--- # none\n{}\n", false), VALUES_NONE_MEANT);
    assert_int_equal(values_content_of("# one\na: {}", false), VALUES_GIVEN);
    assert_int_equal(values_content_of("#password", true), VALUES_GIVEN);
    assert_int_equal(values_content_of("", true), VALUES_EMPTY);
}

static Digest digest_of_step(StepAction action, const char *name, int base)
{
    SCOPED(Object) object = {
        .body = json_build("{'apiVersion': 'v1', 'kind': 'Pod', 'metadata': {'name': %s}}", name)};
    object_identify(&object);
    Step step = {.wave = WAVE_APPLY, .action = action, .object = &object};
    ChangeSet changes = {.steps = {&step, 1, 1}};
    HistoryEntry next = {.inputs = "inputs"};
    return hold_digest("ns/app", base, &(Upgrade){.next = &next, .changes = &changes});
}

TEST(test_a_digest_covers_the_steps_and_the_base_but_no_name_that_may_be_random)
{
    Digest deletion = digest_of_step(STEP_DELETE, "a", 1);
    assert_string_equal(deletion.text, digest_of_step(STEP_DELETE, "a", 1).text);
    assert_string_not_equal(deletion.text, digest_of_step(STEP_DELETE, "b", 1).text);
    assert_string_not_equal(deletion.text, digest_of_step(STEP_RETAIN, "a", 1).text);
    assert_string_not_equal(deletion.text, digest_of_step(STEP_DELETE, "a", 2).text);
    assert_string_equal(digest_of_step(STEP_CREATE, "a", 1).text,
                        digest_of_step(STEP_CREATE, "b", 1).text);
}

static void assert_marked(const char *text, const char *wanted)
{
    AUTO(Json) given = json_build("{'form': [%s]}", text);
    AUTO(Json) marked = given_keys_mark(given, "form");
    assert_string_equal(json_as_text(json_first(json_at(marked, "form" KEY_MARK))), wanted);
}

TEST(test_a_key_is_marked_as_a_key_and_not_as_a_word)
{
    assert_marked("form: 1\n- form : {\"form\": 2}",
                  "formMarked: 1\n- formMarked : {\"formMarked\": 2}");
    assert_marked("path: /spec/form", "path: /spec/formMarked");
    assert_marked("platform: form, forms: a-form: /former",
                  "platform: form, forms: a-form: /former");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_values_file_is_empty_however_it_was_saved),
        cmocka_unit_test(
            test_a_digest_covers_the_steps_and_the_base_but_no_name_that_may_be_random),
        cmocka_unit_test(test_a_key_is_marked_as_a_key_and_not_as_a_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
