#include "keelson/changes/desired.h"
#include "keelson/object/cause.h"
#include "unit.h"
#include "world.h"

static Json *leave_hook(World *world, const char *title, const char *holder)
{
    Json *live = world_put(world, title);
    json_set(json_at(live, "metadata"), "annotations",
             json_build("{%s: 'post-install', %s: %s}", HELM_HOOK, ANNOTATION_CREATED_FOR, holder));
    return live;
}

TEST(test_hooks_run_at_their_events_around_the_objects)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_hook(&world, "Job/before", "pre-upgrade", "");
    world_hook(&world, "Job/never", "pre-install,test", "");
    world_hook(&world, "Job/after", "post-upgrade", "");
    world_hook(&world, "Job/skipped", "post-upgrade", "");
    world.desired.hooks.items[3].is_skipped = true;
    world_add(&world.desired.objects, "ConfigMap/c");
    assert_steps(&world, "PreHooks Create before, Apply Create c, PostHooks Create after");
}

TEST(test_a_hook_of_two_events_meets_what_the_first_has_left)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_hook(&world, "Job/stays", "pre-upgrade,post-upgrade", "");
    world_hook(&world, "Job/goes", "pre-upgrade,post-upgrade", "hook-succeeded");
    assert_steps(&world, "PreHooks Create stays, PreHooks Create goes, PreHooks Delete goes, "
                         "PostHooks Recreate stays, PostHooks Create goes, PostHooks Delete goes");
}

TEST(test_a_post_hook_in_conflict_refuses_the_whole_upgrade)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    leave_hook(&world, "Widget/w", "ns/other");
    world_hook(&world, "Widget/w", "post-upgrade", "");
    world_add(&world.desired.objects, "ConfigMap/c");
    assert_steps(&world, "Apply Create c, PostHooks Refuse w");
    assert_refused(&world, "the post-upgrade hook Widget ns/w: it belongs to the release ns/other");
}

TEST(test_an_invalid_post_hook_refuses_the_whole_upgrade)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_hook(&world, "Job/first", "pre-upgrade", "");
    world_hook(&world, "Job/bad", "post-upgrade", "");
    world_reject(&world, "bad", ERROR_INVALID, CAUSE_VALIDATION);
    assert_steps(&world, "PreHooks Create first, PostHooks Refuse bad");
}

TEST(test_a_hook_replaces_another_releases_built_in_hook_and_no_other_object)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    leave_hook(&world, "ConfigMap/hook", "ns/other");
    world_put(&world, "ConfigMap/plain");
    world_hook(&world, "ConfigMap/hook", "pre-upgrade", "");
    world_hook(&world, "ConfigMap/plain", "pre-upgrade", "");
    assert_steps(&world, "PreHooks Recreate hook, PreHooks Refuse plain");
}

TEST(test_a_hook_with_data_is_updated_in_place_or_saved_by_its_policy)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_edit(leave_hook(&world, "Widget/unasked", "ns/app"));
    world_edit(leave_hook(&world, "Widget/asked", "ns/app"));
    world_hook(&world, "Widget/unasked", "pre-upgrade", "");
    world_hook(&world, "Widget/asked", "pre-upgrade", "before-hook-creation");
    assert_steps(&world, "PreHooks Apply unasked, PreHooks Recreate asked saved");
}

TEST(test_what_a_user_has_hung_on_a_built_in_hook_is_saved)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    leave_hook(&world, "ConfigMap/hook", "ns/app");
    world_own(world_put(&world, "Widget/mine"), "hook", false);
    world_hook(&world, "ConfigMap/hook", "pre-upgrade", "");
    assert_steps(&world, "PreHooks Recreate hook saved");
}

TEST(test_a_hook_that_this_run_has_started_is_not_started_again)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    Json *live = leave_hook(&world, "Job/migrate", "ns/app");
    json_set_text(json_at(live, "metadata", "annotations"), ANNOTATION_HOOK_RUN,
                  "uid/2/pre-upgrade");
    world_hook(&world, "Job/migrate", "pre-upgrade", "hook-succeeded");
    assert_steps(&world, "PreHooks Delete migrate");
}

TEST(test_an_object_that_has_become_a_hook_is_not_pruned)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "ConfigMap/moved");
    world_hook(&world, "ConfigMap/moved", "pre-install", "");
    assert_steps(&world, "");
}

TEST(test_an_uninstall_that_deletes_its_namespace_runs_no_hook_there)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "Namespace/ns");
    world_hook(&world, "Job/before", "pre-delete", "");
    world_hook(&world, "Job/after", "post-delete", "");
    assert_steps(&world, "PreHooks Create before, Delete Delete ns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hooks_run_at_their_events_around_the_objects),
        cmocka_unit_test(test_a_hook_of_two_events_meets_what_the_first_has_left),
        cmocka_unit_test(test_a_post_hook_in_conflict_refuses_the_whole_upgrade),
        cmocka_unit_test(test_an_invalid_post_hook_refuses_the_whole_upgrade),
        cmocka_unit_test(test_a_hook_replaces_another_releases_built_in_hook_and_no_other_object),
        cmocka_unit_test(test_a_hook_with_data_is_updated_in_place_or_saved_by_its_policy),
        cmocka_unit_test(test_what_a_user_has_hung_on_a_built_in_hook_is_saved),
        cmocka_unit_test(test_a_hook_that_this_run_has_started_is_not_started_again),
        cmocka_unit_test(test_an_object_that_has_become_a_hook_is_not_pruned),
        cmocka_unit_test(test_an_uninstall_that_deletes_its_namespace_runs_no_hook_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
