#include "keelson/changes/verdict.h"
#include "unit.h"

#define USUAL RETAIN_CUSTOM_RESOURCES
#define ALL (RETAIN_CUSTOM_RESOURCES | RETAIN_VOLUMES | RETAIN_FINALIZERS)

static const Occasion occasions[] = {
    OCCASION_PRUNE,           OCCASION_UNREQUESTED_PRUNE, OCCASION_HOOK,
    OCCASION_HOOK_BY_DEFAULT, OCCASION_RECREATE,          OCCASION_UNINSTALL,
};

/* `fates` has a letter for each of `occasions`: Leave, Delete, Save and delete, Retain, Update in
 * place, reFuse. */
static void assert_fates(const char *fates, RetainFlags retain, ObjectFacts facts,
                         Surroundings around)
{
    char found[LENGTH(occasions) + 1] = "";
    for (size_t i = 0; i < LENGTH(occasions); i++) {
        SCOPED(Verdict) verdict = verdict_decide(occasions[i], retain, &facts, &around);
        found[i] = "LDSRUF"[verdict.fate];
        assert_int_equal(verdict.reason != NULL, verdict.fate >= FATE_RETAIN);
    }
    assert_string_equal(found, fates);
}

static const Surroundings nothing = {0};
static const ObjectFacts custom = {.is_custom = true};

TEST(test_an_ordinary_object_is_deleted_on_every_occasion)
{
    assert_fates("DDDDDD", ALL, (ObjectFacts){0}, nothing);
}

TEST(test_an_ordinary_custom_resource_is_saved_by_an_upgrade_and_kept_if_nobody_asked)
{
    assert_fates("SRDDSD", USUAL, custom, nothing);
    assert_fates("SSDDSD", 0, custom, nothing);
}

TEST(test_a_custom_resource_that_holds_data_is_never_deleted_unsaved)
{
    const char *fates = "RRSUFS";
    assert_fates(fates, USUAL, (ObjectFacts){.is_custom = true, .adopted = true}, nothing);
    assert_fates(fates, USUAL, (ObjectFacts){.is_custom = true, .editor = "kubectl"}, nothing);
    assert_fates(fates, USUAL, custom, (Surroundings){.claim = "PersistentVolumeClaim a/b"});
    assert_fates(fates, USUAL, custom, (Surroundings){.user_resource = "Widget a/b"});
    assert_fates("SSSUFS", 0, (ObjectFacts){.is_custom = true, .editor = "kubectl"}, nothing);
}

TEST(test_what_a_controller_would_make_again_is_no_data)
{
    assert_fates("SRDDSD", USUAL, custom, (Surroundings){.collects_custom = true});
}

TEST(test_the_custom_resources_that_hang_on_a_built_in_object_are_saved)
{
    Surroundings around = {.collects_custom = true, .user_resource = "Widget a/b"};
    assert_fates("SSSSSS", USUAL, (ObjectFacts){0}, around);
}

TEST(test_claims_and_finalizers_count_only_if_retain_names_them)
{
    ObjectFacts claim = {.is_bound_claim = true};
    ObjectFacts finalized = {.is_custom = true, .has_finalizer = true};
    Surroundings owns_claim = {.claim = "PersistentVolumeClaim a/b"};
    assert_fates("DDDDFD", USUAL, claim, nothing);
    assert_fates("RRDUFD", ALL, claim, nothing);
    assert_fates("DDDDDD", USUAL, (ObjectFacts){0}, owns_claim);
    assert_fates("RRDUFD", ALL, (ObjectFacts){0}, owns_claim);
    assert_fates("SRDDSD", USUAL, finalized, nothing);
    assert_fates("RRSUFS", ALL, finalized, nothing);
    assert_fates("DDDDDD", ALL, (ObjectFacts){.has_finalizer = true}, nothing);
}

TEST(test_a_custom_resource_that_was_looked_up_is_retained)
{
    assert_fates("RRDDSD", USUAL, custom, (Surroundings){.looked_up = true});
    assert_fates("SSDDSD", 0, custom, (Surroundings){.looked_up = true});
}

TEST(test_a_retained_object_stays_through_an_uninstall_and_an_empty_retain)
{
    assert_fates("RRDDSL", 0, (ObjectFacts){.is_custom = true, .retained = "why"}, nothing);
}

TEST(test_a_namespace_stays_if_it_is_the_releases)
{
    assert_fates("DDLLFD", USUAL, (ObjectFacts){.is_namespace = true}, nothing);
    assert_fates("RRLLFD", 0, (ObjectFacts){.is_namespace = true, .is_own_namespace = true},
                 nothing);
}

TEST(test_what_is_not_the_releases_to_delete_is_left)
{
    assert_fates("LLLLLL", USUAL, (ObjectFacts){.absent = true}, nothing);
    assert_fates("LLDDLL", USUAL, (ObjectFacts){.foreign = true}, nothing);
    assert_fates("LLDDLL", USUAL, (ObjectFacts){.kept = true}, nothing);
}

TEST(test_a_terminating_object_is_only_awaited)
{
    assert_fates("DDDDDD", ALL,
                 (ObjectFacts){.is_custom = true, .adopted = true, .terminating = true}, nothing);
}

static char *editor_of(const char *entry)
{
    AUTO(Json) body = json_build("{'apiVersion': 'a.test/v1', 'kind': 'Widget'}");
    AUTO(Json) live = json_build("{'metadata': {'managedFields': [{'manager': 'helm', 'fieldsV1': "
                                 "{'f:spec': {'f:map': {'f:a': {}}}}}]}}");
    json_append(json_at(live, "metadata", "managedFields"), json_build(entry));
    Object object = {.body = body, .is_custom = true};
    SCOPED(ObjectFacts) facts = object_facts_read(&object, live);
    return TAKE(facts.editor);
}

static void assert_editor(const char *wanted, const char *entry)
{
    AUTO(char) editor = editor_of(entry);
    assert_string_equal(text_or_empty(editor), wanted);
}

TEST(test_only_a_field_outside_metadata_and_status_makes_an_editor)
{
    assert_editor("me", "{'manager': 'me', 'fieldsV1': {'f:spec': {'f:map': {'f:b': {}}}}}");
    assert_editor("me", "{'manager': 'me', 'fieldsV1': {'f:data': {}}}");
    assert_editor(
        "hpa",
        "{'manager': 'hpa', 'subresource': 'scale', 'fieldsV1': {'f:spec': {'f:replicas': {}}}}");
    assert_editor("", "{'manager': 'op', 'fieldsV1': {'f:status': {'f:a': {}}, 'f:metadata': "
                      "{'f:finalizers': {}}}}");
    assert_editor("", "{'manager': 'old', 'fieldsV1': {'f:spec': {'.': {}, 'f:map': {}}}}");
    assert_editor("", "{'manager': 'helm-controller', 'fieldsV1': {'f:spec': {'f:x': {}}}}");
}

TEST(test_a_backup_tool_that_wrote_helms_annotations_is_an_editor)
{
    assert_editor("backup",
                  "{'manager': 'backup', 'fieldsV1': {'f:spec': {'f:x': {}}, 'f:metadata': "
                  "{'f:annotations': {'f:meta.helm.sh/release-name': {}}}}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_ordinary_object_is_deleted_on_every_occasion),
        cmocka_unit_test(
            test_an_ordinary_custom_resource_is_saved_by_an_upgrade_and_kept_if_nobody_asked),
        cmocka_unit_test(test_a_custom_resource_that_holds_data_is_never_deleted_unsaved),
        cmocka_unit_test(test_what_a_controller_would_make_again_is_no_data),
        cmocka_unit_test(test_the_custom_resources_that_hang_on_a_built_in_object_are_saved),
        cmocka_unit_test(test_claims_and_finalizers_count_only_if_retain_names_them),
        cmocka_unit_test(test_a_custom_resource_that_was_looked_up_is_retained),
        cmocka_unit_test(test_a_retained_object_stays_through_an_uninstall_and_an_empty_retain),
        cmocka_unit_test(test_a_namespace_stays_if_it_is_the_releases),
        cmocka_unit_test(test_what_is_not_the_releases_to_delete_is_left),
        cmocka_unit_test(test_a_terminating_object_is_only_awaited),
        cmocka_unit_test(test_only_a_field_outside_metadata_and_status_makes_an_editor),
        cmocka_unit_test(test_a_backup_tool_that_wrote_helms_annotations_is_an_editor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
