#include "keelson/changes/verdict.h"
#include "unit.h"

#define USUAL RETAIN_CUSTOM_RESOURCES
#define ALL (RETAIN_CUSTOM_RESOURCES | RETAIN_VOLUMES | RETAIN_FINALIZERS)

static const Occasion occasions[] = {
    OCCASION_PRUNE,    OCCASION_UNREQUESTED_PRUNE, OCCASION_HOOK,  OCCASION_HOOK_BY_DEFAULT,
    OCCASION_RECREATE, OCCASION_UNINSTALL,         OCCASION_PURGE,
};

/* `fates` has a letter for each of `occasions`: Leave, Delete, Save and delete, Retain, Update in
 * place, reFuse. */
static void assert_fates(const char *fates, RetainFlags retain, ObjectFacts facts,
                         Surroundings around)
{
    char found[LENGTH(occasions) + 1] = "";
    for (size_t i = 0; i < LENGTH(occasions); i++) {
        SCOPED(Verdict) verdict = verdict_decide(occasions[i], retain, &facts, &around);
        found[i] = "LDSRUFF"[verdict.fate];
        assert_int_equal(verdict.reason != NULL, verdict.fate >= FATE_RETAIN);
    }
    assert_string_equal(found, fates);
}

static const Surroundings nothing = {0};
static const ObjectFacts custom = {.is_custom = true};

TEST(test_an_ordinary_object_is_deleted_on_every_occasion)
{
    assert_fates("DDDDDDD", ALL, (ObjectFacts){0}, nothing);
}

TEST(test_an_ordinary_custom_resource_is_saved_by_an_upgrade_and_kept_if_nobody_asked)
{
    assert_fates("SRDDSDD", USUAL, custom, nothing);
    assert_fates("SSDDSDD", 0, custom, nothing);
}

TEST(test_a_custom_resource_that_holds_data_is_never_deleted_unsaved)
{
    const char *fates = "RRSUFSS";
    assert_fates(fates, USUAL, (ObjectFacts){.is_custom = true, .adopted = true}, nothing);
    assert_fates(fates, USUAL, (ObjectFacts){.is_custom = true, .editor = "kubectl"}, nothing);
    assert_fates(fates, USUAL, custom, (Surroundings){.claim = "PersistentVolumeClaim a/b"});
    assert_fates(fates, USUAL, custom, (Surroundings){.user_resource = "Widget a/b"});
    assert_fates("SSSUFSS", 0, (ObjectFacts){.is_custom = true, .editor = "kubectl"}, nothing);
}

TEST(test_what_a_controller_would_make_again_is_no_data)
{
    assert_fates("SRDDSDD", USUAL, custom, (Surroundings){.collects_custom = true});
}

TEST(test_the_custom_resources_that_hang_on_a_built_in_object_are_saved)
{
    Surroundings around = {.collects_custom = true, .user_resource = "Widget a/b"};
    assert_fates("SSSSSSS", USUAL, (ObjectFacts){0}, around);
}

static const ObjectFacts claim = {.volume = "it is bound", .is_referable = true};
static const Surroundings owns_volume = {.claim = "a/b", .volume = "a/b"};

TEST(test_a_volume_and_its_owner_go_only_when_somebody_means_it)
{
    assert_fates("RRUUFRD", USUAL, claim, nothing);
    assert_fates("DDUUFRD", 0, claim, nothing);
    assert_fates("RRUUFRD", USUAL, (ObjectFacts){0}, owns_volume);
    assert_fates("RRUUFRS", USUAL, custom, owns_volume);
    assert_fates("DDDDDDD", USUAL, (ObjectFacts){.volume = "bound", .is_disposable = true},
                 nothing);
    assert_fates("DDDDDDD", USUAL, (ObjectFacts){.is_referable = true}, nothing);
}

TEST(test_a_finalizer_counts_unless_it_only_tidies_up)
{
    ObjectFacts facts = {.is_custom = true, .has_finalizer = true};
    assert_fates("RRUUFRS", USUAL, facts, nothing);
    assert_fates("RRUUFSS", USUAL, facts, (Surroundings){.owns_crd = true});
    facts.only_tidies = true;
    assert_fates("SRDDSDD", USUAL, facts, nothing);
    assert_fates("RRUUFRS", ALL, facts, nothing);
    facts.is_disposable = true;
    assert_fates("SSSSSSS", ALL, facts, nothing);
    assert_fates("DDDDDDD", ALL, (ObjectFacts){.has_finalizer = true}, nothing);
}

static bool spares(Occasion occasion, ObjectFacts facts)
{
    SCOPED(Verdict) verdict = verdict_decide(occasion, USUAL, &facts, &owns_volume);
    assert_true(verdict_deletes(&verdict));
    return verdict.spares_volumes;
}

TEST(test_a_workload_goes_without_its_claims_unless_an_uninstall_is_to_take_them)
{
    ObjectFacts set = {.is_workload = true, .deletes_its_claims = true};
    assert_true(spares(OCCASION_PRUNE, set));
    assert_false(spares(OCCASION_UNINSTALL, set));
    assert_true(spares(OCCASION_UNINSTALL, (ObjectFacts){.is_workload = true}));
    assert_false(spares(OCCASION_PURGE, (ObjectFacts){.is_workload = true}));
}

TEST(test_a_hooks_end_deletes_a_volume_only_in_the_run_that_created_it)
{
    ObjectFacts facts = claim;
    assert_int_equal(verdict_decide(OCCASION_HOOK_END, USUAL, &facts, &nothing).fate, FATE_LEAVE);
    facts.is_new = true;
    assert_int_equal(verdict_decide(OCCASION_HOOK_END, USUAL, &facts, &nothing).fate, FATE_DELETE);
}

TEST(test_a_secret_stays_while_it_is_needed_or_is_the_only_copy)
{
    ObjectFacts secret = {.is_referable = true};
    assert_fates("RRDDDDD", USUAL, secret, (Surroundings){.referred_to = true});
    assert_fates("RRDDDDD", USUAL, secret, (Surroundings){.looked_up = true});
    assert_fates("DDDDDDD", 0, secret, (Surroundings){.referred_to = true});
    assert_fates("RRDDFRD", USUAL, (ObjectFacts){.filler = "cert-manager"}, nothing);
    secret.has_generated_value = true;
    assert_fates("DDDDDRD", USUAL, secret, nothing);
    assert_fates("RRDDDRD", USUAL, secret, (Surroundings){.outlived_by_data = true});
}

TEST(test_a_custom_resource_that_was_looked_up_is_retained)
{
    assert_fates("RRDDSDD", USUAL, custom, (Surroundings){.looked_up = true});
    assert_fates("SSDDSDD", 0, custom, (Surroundings){.looked_up = true});
}

TEST(test_a_retained_object_stays_through_an_uninstall_and_an_empty_retain)
{
    assert_fates("RRSSSRS", 0, (ObjectFacts){.is_custom = true, .retained = "why"}, nothing);
}

TEST(test_a_namespace_stays_if_it_is_the_releases)
{
    assert_fates("DDLLFDD", USUAL, (ObjectFacts){.is_namespace = true}, nothing);
    assert_fates("RRLLFDD", 0, (ObjectFacts){.is_namespace = true, .is_own_namespace = true},
                 nothing);
}

TEST(test_what_is_not_the_releases_to_delete_is_left)
{
    assert_fates("LLLLLLL", USUAL, (ObjectFacts){.absent = true}, nothing);
    assert_fates("LLDDLLL", USUAL, (ObjectFacts){.foreign = true}, nothing);
    assert_fates("LLDDLLL", USUAL, (ObjectFacts){.kept = true}, nothing);
}

TEST(test_a_terminating_object_is_only_awaited)
{
    assert_fates("DDDDDDD", ALL,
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
        cmocka_unit_test(test_a_volume_and_its_owner_go_only_when_somebody_means_it),
        cmocka_unit_test(test_a_finalizer_counts_unless_it_only_tidies_up),
        cmocka_unit_test(
            test_a_workload_goes_without_its_claims_unless_an_uninstall_is_to_take_them),
        cmocka_unit_test(test_a_hooks_end_deletes_a_volume_only_in_the_run_that_created_it),
        cmocka_unit_test(test_a_secret_stays_while_it_is_needed_or_is_the_only_copy),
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
