#include "copies.h"
#include "unit.h"

#define HTTP "k:{\"name\":\"http\"}"
#define DEBUG "k:{\"name\":\"debug\"}"

static bool keeps_all(const Edit *edit __attribute__((unused)),
                      void *argument __attribute__((unused)))
{
    return true;
}

static void assert_json(const Json *actual, const char *literal)
{
    AUTO(Json) wanted = json_build(literal);
    AUTO(char) text = json_print(actual);
    if (!json_equal(actual, wanted))
        fail_msg("%s is not %s", text, literal);
}

/* The chart has set `a`, and the manager `b`. */
static Json *widget(const char *name, const char *manager, const char *b)
{
    return json_build("{'apiVersion': 'x.test/v1', 'kind': 'Widget', 'spec': {'a': 'x', 'b': %s},"
                      " 'metadata': {'name': %s, 'managedFields': ["
                      "  {'manager': 'helm', 'fieldsV1': {'f:spec': {'f:a': {}}}},"
                      "  {'manager': %s, 'fieldsV1': {'f:spec': {'f:b': {}}}}]}}",
                      b, name, manager);
}

TEST(test_only_the_fields_of_others_are_kept_and_put_back_by_their_keys)
{
    AUTO(Json) saved = json_build(
        "{'status': {'up': true}, 'spec': {'a': 'old', 'tags': ['t'],"
        "  'ports': [{'name': 'http', 'port': 80}, {'name': 'debug', 'port': 9}]},"
        " 'metadata': {'managedFields': ["
        "  {'manager': 'helm', 'fieldsV1': {'f:spec': {'f:a': {}, 'f:ports': {%s: {'f:port': "
        "{}}}}}},"
        "  {'manager': 'emptied', 'fieldsV1': {'f:spec': {'.': {}}}},"
        "  {'manager': 'me', 'fieldsV1': {'f:status': {'f:up': {}}, 'f:spec': {'f:a': {},"
        "   'f:tags': {%s: {}}, 'f:ports': {%s: {'.': {}, 'f:name': {}, 'f:port': {}}}}}}]}}",
        HTTP, "v:\"t\"", DEBUG);
    AUTO(Json) live = json_build(
        "{'spec': {'a': 'new', 'tags': ['u'], 'ports': [{'name': 'http', 'port': 81}]}}");
    bool dropped = false;

    AUTO(Json) reduced = edits_select(saved, keeps_all, NULL, &dropped);
    AUTO(Json) restored = edits_put_back(reduced, live);

    assert_false(dropped);
    assert_null(json_at(reduced, "status"));
    assert_json(json_at(reduced, "spec"),
                "{'tags': ['t'], 'ports': [{'name': 'debug', 'port': 9}]}");
    assert_json(restored, "{'spec': {'a': 'new', 'tags': ['u', 't'], 'ports':"
                          " [{'name': 'http', 'port': 81}, {'name': 'debug', 'port': 9}]}}");
}

TEST(test_an_object_without_managers_is_kept_whole)
{
    AUTO(Json) saved = json_build("{'metadata': {}, 'spec': {'b': 1}, 'status': {'up': true}}");
    AUTO(Json) live = json_build("{'spec': {'c': 2}}");
    bool dropped = false;

    AUTO(Json) reduced = edits_select(saved, keeps_all, NULL, &dropped);
    AUTO(Json) restored = edits_put_back(reduced, live);

    assert_true(json_is_true(reduced, "status", "up"));
    assert_json(restored, "{'spec': {'b': 1, 'c': 2}}");
}

TEST(test_a_field_comes_back_over_a_default_but_not_over_its_authors_later_value)
{
    AUTO(Json) saved = widget("w", "kubectl-edit", "mine");
    AUTO(Json) defaulted = widget("w", "controller", "default");
    AUTO(Json) later = widget("w", "kubectl-patch", "later");

    AUTO(Json) over_default = edits_put_back(saved, defaulted);
    AUTO(Json) over_later = edits_put_back(saved, later);

    assert_string_equal(json_text(over_default, "spec", "b"), "mine");
    assert_string_equal(json_text(over_later, "spec", "b"), "later");
}

typedef struct {
    const Copies *copies;
    const Json *object;
    bool has_copy;
} Lookup;

static void look_up(const Edit *edit, void *argument)
{
    Lookup *lookup = argument;
    lookup->has_copy = copies_have(lookup->copies, lookup->object, edit);
}

TEST(test_what_counts_as_a_newer_copy)
{
    static const struct {
        const char *old_manager; /* who set `b` of w to "mine" */
        const char *name, *manager, *value;
        int snapshots;
        bool has_copy;
    } cases[] = {
        {"me", "w", "other", "mine", 1, true},
        {"me", "w", "me", "changed", 1, true},
        {"operator-1.2", "w", "operator-1.3", "changed", 1, true},
        {"me", "w", "other", "default", 5, false},
        {"me", "w", "me", "mine", 0, false},
        {"operator", "renamed", "operator", "mine", 4, false},
        {"operator", "renamed", "operator", "mine", 5, true},
        {"kubectl-edit", "renamed", "kubectl-edit", "mine", 5, false},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        AUTO(Json) old = widget("w", cases[i].old_manager, "mine");
        AUTO(Json) newer = widget(cases[i].name, cases[i].manager, cases[i].value);
        SCOPED(Copies) copies = {0};
        copies_ask(&copies, old);
        for (int count = 0; count < cases[i].snapshots; count++) {
            copies_begin_snapshot(&copies, true);
            copies_note(&copies, newer);
        }
        copies_begin_snapshot(&copies, true);
        copies_note(&copies, old);
        Lookup lookup = {.copies = &copies, .object = old, .has_copy = !cases[i].has_copy};
        edits_visit(old, look_up, &lookup);
        if (lookup.has_copy != cases[i].has_copy)
            fail_msg("case %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_the_fields_of_others_are_kept_and_put_back_by_their_keys),
        cmocka_unit_test(test_an_object_without_managers_is_kept_whole),
        cmocka_unit_test(
            test_a_field_comes_back_over_a_default_but_not_over_its_authors_later_value),
        cmocka_unit_test(test_what_counts_as_a_newer_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
