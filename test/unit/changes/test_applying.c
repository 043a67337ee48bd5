#include "keelson/changes/change_set.h"
#include "keelson/object/cause.h"
#include "unit.h"
#include "world.h"

TEST(test_only_what_differs_is_written)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    const char *titles[] = {"ConfigMap/same", "ConfigMap/other", "ConfigMap/owners"};
    for (size_t i = 0; i < LENGTH(titles); i++) {
        world_deploy(&world, titles[i]);
        world_add(&world.desired.objects, titles[i]);
    }
    world_add(&world.desired.objects, "ConfigMap/new");
    world_foresee(&world, "other", EFFECT_CONTENT);
    world_foresee(&world, "owners", EFFECT_OWNERS);
    assert_steps(&world, "Apply Change other, Apply Apply owners, Apply Create new");
    assert_true(changes_check(&world.changes, PURPOSE_UPGRADE, NULL));
}

TEST(test_nothing_is_decided_before_it_is_observed)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_add(&world.desired.objects, "ConfigMap/new");
    world_deploy(&world, "ConfigMap/old");
    SCOPED(ChangeSet) changes = changes_make(&world.observed, &world.desired, &world.spec);
    assert_int_equal(changes.questions.count, 2);
    VECTOR_EACH (step, &changes.steps)
        assert_int_equal(step->action, STEP_UNDECIDED);
}

TEST(test_without_a_dry_run_every_object_is_written)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world.spec.dry_runs = false;
    world_deploy(&world, "ConfigMap/same");
    world_add(&world.desired.objects, "ConfigMap/same");
    assert_steps(&world, "Apply Apply same");
}

TEST(test_somebody_elses_object_is_refused_unless_ownership_is_taken)
{
    SCOPED(World) world = world_make(PURPOSE_INSTALL);
    world_put(&world, "ConfigMap/theirs");
    world_add(&world.desired.objects, "ConfigMap/theirs");
    assert_steps(&world, "Apply Refuse theirs");
    assert_refused(&world, "ConfigMap ns/theirs: it exists, and is not this release's");
    world.spec.take_ownership = true;
    assert_steps(&world, "Apply Apply theirs");
    assert_true(world.changes.steps.items->adopts);
}

TEST(test_one_invalid_object_refuses_a_first_install)
{
    SCOPED(World) world = world_make(PURPOSE_INSTALL);
    world_add(&world.desired.objects, "ConfigMap/good");
    world_add(&world.desired.objects, "Service/bad");
    world_reject(&world, "bad", ERROR_INVALID, CAUSE_VALIDATION);
    assert_steps(&world, "Apply Create good, Apply Refuse bad");
    assert_refused(&world, "nothing is written, since a dry run failed: Service ns/bad");
}

TEST(test_a_rejection_that_a_hook_may_cure_is_only_a_doubt)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_hook(&world, "Job/fix", "pre-upgrade", "");
    world_add(&world.desired.objects, "Service/denied");
    world_reject(&world, "denied", ERROR_INVALID, CAUSE_DENIED);
    assert_steps(&world, "PreHooks Create fix, Apply Create denied");
    assert_non_null(world.changes.steps.items[1].doubt);
}

TEST(test_a_kind_that_is_not_served_is_refused)
{
    SCOPED(World) world = world_make(PURPOSE_INSTALL);
    world_add(&world.desired.objects, "Widget/w")->serving = SERVING_NONE;
    assert_steps(&world, "Apply Refuse w");
    assert_refused(&world, "Install its CRD first");
}

TEST(test_an_immutable_change_is_recreated_only_where_the_spec_lists_it)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "Job/task");
    Object *job = world_add(&world.desired.objects, "Job/task");
    world_reject(&world, "task", ERROR_INVALID, CAUSE_IMMUTABLE);
    assert_steps(&world, "Apply Refuse task");
    assert_refused(&world, "add {kind: Job, name: task} to spec.recreate");
    job->is_recreatable = true;
    assert_steps(&world, "Apply Recreate task");
}

TEST(test_a_custom_resource_with_data_is_not_recreated)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_edit(world_deploy(&world, "Widget/w"));
    world_add(&world.desired.objects, "Widget/w")->is_recreatable = true;
    world_reject(&world, "w", ERROR_INVALID, CAUSE_IMMUTABLE);
    assert_steps(&world, "Apply Refuse w");
    assert_refused(&world, "because kubectl has set a field of it");
}

TEST(test_what_is_in_a_new_objects_way_is_pruned_early_and_once)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "Service/old");
    world.desired.earlier.items->is_recreatable = true;
    world_add(&world.desired.objects, "Service/new");
    world_reject(&world, "new", ERROR_INVALID, CAUSE_ALLOCATED);
    assert_steps(&world, "Apply Delete old, Apply Create new");
}

TEST(test_a_repair_puts_back_what_differs_and_prunes_nothing)
{
    SCOPED(World) world = world_make(PURPOSE_REPAIR);
    world.desired.waves = WAVE_BIT(WAVE_APPLY);
    world_deploy(&world, "ConfigMap/edited");
    world_deploy(&world, "ConfigMap/old");
    world_add(&world.desired.objects, "ConfigMap/edited");
    world_add(&world.desired.objects, "ConfigMap/deleted");
    world_foresee(&world, "edited", EFFECT_CONTENT);
    assert_steps(&world, "Apply Change edited, Apply Create deleted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_what_differs_is_written),
        cmocka_unit_test(test_nothing_is_decided_before_it_is_observed),
        cmocka_unit_test(test_without_a_dry_run_every_object_is_written),
        cmocka_unit_test(test_somebody_elses_object_is_refused_unless_ownership_is_taken),
        cmocka_unit_test(test_one_invalid_object_refuses_a_first_install),
        cmocka_unit_test(test_a_rejection_that_a_hook_may_cure_is_only_a_doubt),
        cmocka_unit_test(test_a_kind_that_is_not_served_is_refused),
        cmocka_unit_test(test_an_immutable_change_is_recreated_only_where_the_spec_lists_it),
        cmocka_unit_test(test_a_custom_resource_with_data_is_not_recreated),
        cmocka_unit_test(test_what_is_in_a_new_objects_way_is_pruned_early_and_once),
        cmocka_unit_test(test_a_repair_puts_back_what_differs_and_prunes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
