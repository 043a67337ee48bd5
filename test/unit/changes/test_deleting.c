#include "keelson/changes/change_set.h"
#include "keelson/object/cause.h"
#include "unit.h"
#include "world.h"

static Json *move_to(Json *live, const char *namespace)
{
    json_set_text(json_at(live, "metadata"), "namespace", namespace);
    return live;
}

static void retire_widgets(World *world, bool may_delete_objects)
{
    Retiree retiree = {.is_owned = true, .may_delete_objects = may_delete_objects};
    retiree.crd.body = json_build(
        "{'apiVersion': 'apiextensions.k8s.io/v1', 'kind': 'CustomResourceDefinition', 'metadata': "
        "{'name': 'widgets.example.com', 'uid': 'widgets.example.com'}, 'spec': {'group': "
        "'example.com', 'names': {'kind': 'Widget'}}}");
    object_identify(&retiree.crd);
    json_set(world->live, retiree.crd.ref.name, json_copy(retiree.crd.body));
    VECTOR_PUSH(&world->desired.retirees, retiree);
}

TEST(test_a_prune_takes_custom_resources_first_and_the_rest_in_reverse)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    const char *titles[] = {"ConfigMap/a", "ConfigMap/stays", "Widget/w", "Service/b"};
    for (size_t i = 0; i < LENGTH(titles); i++)
        world_deploy(&world, titles[i]);
    world_add(&world.desired.objects, "ConfigMap/stays");
    assert_steps(&world, "DeleteCustom Delete w saved, Delete Delete b, Delete Delete a");
}

TEST(test_a_prune_leaves_what_is_gone_kept_terminating_or_somebody_elses)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_add(&world.desired.earlier, "ConfigMap/gone");
    json_set_text(json_at(world_deploy(&world, "ConfigMap/kept"), "metadata", "annotations"),
                  HELM_RESOURCE_POLICY, "keep");
    json_set_text(json_at(world_deploy(&world, "ConfigMap/going"), "metadata"), "deletionTimestamp",
                  "now");
    release_mark(&(ReleaseName){.name = "other", .namespace = "ns"},
                 world_deploy(&world, "ConfigMap/theirs"));
    assert_steps(&world, "");
}

TEST(test_an_uninstall_does_not_wait_for_a_crd_whose_objects_go_after_it)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "ConfigMap/owner");
    world_own(world_put(&world, "Widget/mine"), "owner", false);
    retire_widgets(&world, false);
    assert_steps(&world, "RetireCRDs Disown widgets.example.com, Delete Delete owner saved");
}

TEST(test_a_crd_with_no_objects_needs_no_snapshot)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    retire_widgets(&world, true);
    assert_steps(&world, "RetireCRDs Delete widgets.example.com");
}

TEST(test_a_prune_retains_data_and_saves_what_the_collector_takes)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_edit(world_deploy(&world, "Widget/edited"));
    world_deploy(&world, "ConfigMap/owner");
    world_own(world_put(&world, "Secret/link"), "owner", true);
    world_own(world_put(&world, "Widget/mine"), "link", false);
    assert_steps(&world, "DeleteCustom Retain edited, Delete Delete owner saved");
    assert_int_equal(world.changes.steps.items[1].collected.count, 2);
}

TEST(test_a_dependent_with_an_owner_that_stays_is_not_collected)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "Widget/parent");
    world_deploy(&world, "ConfigMap/owner");
    Json *child = world_put(&world, "Widget/child");
    world_own(child, "parent", false);
    world_own(child, "owner", false);
    assert_steps(&world, "DeleteCustom Retain parent, Delete Delete owner");
}

TEST(test_an_owner_that_an_earlier_wave_has_deleted_no_longer_holds_a_dependent)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "ConfigMap/owner");
    Json *child = world_put(&world, "Widget/child");
    world_own(child, "parent", false);
    world_own(child, "owner", false);
    text_list_add(&world.observed.gone, "parent");
    assert_steps(&world, "Delete Delete owner saved");
}

TEST(test_a_failed_list_neither_deletes_nor_retains)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "Widget/w");
    world_deploy(&world, "ConfigMap/c");
    error_set_kind(&world.list_failure, ERROR_UNAVAILABLE, "etcd has no leader");
    assert_steps(&world, "DeleteCustom Undecided w, Delete Undecided c");
    assert_refused(&world, "etcd has no leader");
}

TEST(test_a_dead_webhook_does_not_hold_up_the_upgrade_that_may_bring_it_back)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "ConfigMap/c");
    world_add(&world.desired.objects, "Service/webhook");
    error_set_kind(&world.list_failure, ERROR_UNAVAILABLE, "conversion webhook failed");
    world.list_failure.cause = CAUSE_WEBHOOK_DOWN;
    assert_steps(&world, "Apply Create webhook, Delete Undecided c");
    assert_true(changes_check(&world.changes, PURPOSE_UPGRADE, NULL));
}

TEST(test_a_prune_without_the_right_refuses_the_upgrade)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "ConfigMap/c");
    world_reject(&world, "c", ERROR_FORBIDDEN, CAUSE_OTHER);
    assert_steps(&world, "Delete Refuse c");
    assert_refused(&world, "deleting ConfigMap ns/c");
}

TEST(test_a_namespace_goes_with_what_the_same_uninstall_deletes)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "Namespace/extra");
    move_to(world_deploy(&world, "Widget/w"), "extra");
    world_own(move_to(world_put(&world, "Pod/p"), "extra"), "w", true);
    assert_steps(&world, "DeleteCustom Delete w, Delete Delete extra");
}

TEST(test_a_namespace_stays_for_anything_that_is_not_the_releases)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "Namespace/extra");
    move_to(world_put(&world, "Secret/mine"), "extra");
    assert_steps(&world, "Delete Retain extra");
    assert_string_equal(world.changes.steps.items->reason, "it holds Secret extra/mine");
}

TEST(test_a_namespace_stays_for_the_snapshot_that_the_same_uninstall_takes)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "Namespace/ns");
    world_edit(world_deploy(&world, "Widget/w"));
    assert_steps(&world, "DeleteCustom Delete w saved, Delete Retain ns");
}

TEST(test_a_crd_is_unused_once_the_releases_own_objects_have_gone)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    retire_widgets(&world, false);
    world_deploy(&world, "Service/controller");
    world_deploy(&world, "Widget/w");
    assert_steps(&world, "DeleteCustom Delete w, RetireCRDs Delete widgets.example.com, "
                         "Delete Delete controller");
    world_put(&world, "Widget/theirs");
    observed_clear(&world.observed);
    assert_steps(&world, "DeleteCustom Delete w, RetireCRDs Disown widgets.example.com, "
                         "Delete Delete controller");
}

TEST(test_a_crd_that_is_deleted_collects_what_its_objects_own)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    retire_widgets(&world, true);
    world_put(&world, "Widget/theirs");
    Json *child = world_put(&world, "ConfigMap/child");
    world_own(child, "theirs", false);
    json_set_text(json_first(json_at(child, "metadata", "ownerReferences")), "kind",
                  "example.com/Widget");
    assert_steps(&world, "RetireCRDs Delete widgets.example.com saved");
    assert_int_equal(world.changes.steps.items->other_objects, 1);
    assert_string_equal(world.changes.steps.items->collected.items[0]->uid, "child");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_prune_takes_custom_resources_first_and_the_rest_in_reverse),
        cmocka_unit_test(test_a_prune_leaves_what_is_gone_kept_terminating_or_somebody_elses),
        cmocka_unit_test(test_an_uninstall_does_not_wait_for_a_crd_whose_objects_go_after_it),
        cmocka_unit_test(test_a_crd_with_no_objects_needs_no_snapshot),
        cmocka_unit_test(test_a_prune_retains_data_and_saves_what_the_collector_takes),
        cmocka_unit_test(test_a_dependent_with_an_owner_that_stays_is_not_collected),
        cmocka_unit_test(
            test_an_owner_that_an_earlier_wave_has_deleted_no_longer_holds_a_dependent),
        cmocka_unit_test(test_a_failed_list_neither_deletes_nor_retains),
        cmocka_unit_test(test_a_dead_webhook_does_not_hold_up_the_upgrade_that_may_bring_it_back),
        cmocka_unit_test(test_a_prune_without_the_right_refuses_the_upgrade),
        cmocka_unit_test(test_a_namespace_goes_with_what_the_same_uninstall_deletes),
        cmocka_unit_test(test_a_namespace_stays_for_anything_that_is_not_the_releases),
        cmocka_unit_test(test_a_namespace_stays_for_the_snapshot_that_the_same_uninstall_takes),
        cmocka_unit_test(test_a_crd_is_unused_once_the_releases_own_objects_have_gone),
        cmocka_unit_test(test_a_crd_that_is_deleted_collects_what_its_objects_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
