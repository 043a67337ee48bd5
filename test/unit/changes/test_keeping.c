#include "keelson/changes/desired.h"
#include "unit.h"
#include "world.h"

static Json *give_volume(Json *claim)
{
    json_set(claim, "spec", json_build("{'volumeName': 'pv'}"));
    return claim;
}

static void deploy_set_with_claim(World *world)
{
    json_set(world_deploy(world, "StatefulSet/db"), "spec",
             json_build("{'persistentVolumeClaimRetentionPolicy': {'whenDeleted': 'Delete'}}"));
    world_own(give_volume(world_put(world, "PersistentVolumeClaim/data-db-0")), "db", true);
}

static void deploy_database(World *world)
{
    world_deploy(world, "Secret/password");
    world->desired.earlier.items[0].has_generated_value = true;
    world_deploy(world, "Secret/plain");
    give_volume(world_deploy(world, "PersistentVolumeClaim/data"));
    world_deploy(world, "PersistentVolumeClaim/unbound");
}

TEST(test_a_volume_and_its_password_outlive_a_prune_and_an_uninstall)
{
    const Purpose purposes[] = {PURPOSE_UPGRADE, PURPOSE_ROLL_BACK, PURPOSE_UNINSTALL};
    for (size_t i = 0; i < LENGTH(purposes); i++) {
        SCOPED(World) world = world_make(purposes[i]);
        deploy_database(&world);
        assert_steps(&world, "Delete Delete unbound, Delete Retain data, Delete Delete plain, "
                             "Delete Retain password");
    }
}

TEST(test_a_purge_deletes_them)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world.spec.purges = true;
    deploy_database(&world);
    assert_steps(&world, "Delete Delete unbound, Delete Delete data, Delete Delete plain, "
                         "Delete Delete password");
}

TEST(test_a_disposable_volume_goes_and_needs_no_password)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    AUTO(Json) target = json_build("{'kind': 'PersistentVolumeClaim', 'name': 'data'}");
    assert_true(target_selectors_add(&world.spec.disposable, target, NULL));
    deploy_database(&world);
    assert_steps(&world, "Delete Delete unbound, Delete Delete data, Delete Delete plain, "
                         "Delete Delete password");
}

TEST(test_a_pruned_stateful_set_lets_go_of_its_claims_first)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    deploy_set_with_claim(&world);
    assert_steps(&world, "Delete Change db, Delete Retain data-db-0, Delete Delete db");
}

TEST(test_an_uninstalled_stateful_set_takes_its_claims_if_it_says_so)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    deploy_set_with_claim(&world);
    assert_steps(&world, "Delete Delete db");
}

TEST(test_the_owner_of_a_volume_is_found_through_other_objects)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "Widget/cluster");
    world_own(world_put(&world, "StatefulSet/db"), "cluster", true);
    world_own(give_volume(world_put(&world, "PersistentVolumeClaim/data")), "db", true);
    assert_steps(&world, "DeleteCustom Retain cluster");
}

TEST(test_a_password_stays_with_a_custom_resource_that_owns_a_volume)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "Secret/password");
    world.desired.earlier.items[0].has_generated_value = true;
    world_deploy(&world, "Widget/cluster");
    world_own(give_volume(world_put(&world, "PersistentVolumeClaim/data")), "cluster", true);
    assert_steps(&world, "DeleteCustom Retain cluster, Delete Retain password");
}

TEST(test_a_renamed_secret_leaves_its_password_only_if_the_release_has_a_volume)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "Secret/old");
    world.desired.earlier.items[0].has_generated_value = true;
    assert_steps(&world, "Delete Delete old");
    world_deploy(&world, "PersistentVolumeClaim/data");
    world_add(&world.desired.objects, "PersistentVolumeClaim/data");
    assert_steps(&world, "Delete Retain old");
}

TEST(test_of_two_owners_of_a_volume_the_first_to_go_stays)
{
    SCOPED(World) world = world_make(PURPOSE_UNINSTALL);
    world_deploy(&world, "Widget/first");
    world_deploy(&world, "ConfigMap/second");
    Json *claim = give_volume(world_put(&world, "PersistentVolumeClaim/data"));
    world_own(claim, "first", false);
    world_own(claim, "second", false);
    assert_steps(&world, "DeleteCustom Retain first, Delete Delete second");
}

TEST(test_a_secret_that_the_revision_still_names_is_retained)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    world_deploy(&world, "Secret/login");
    world_deploy(&world, "ConfigMap/login-page");
    world_deploy(&world, "Pod/web");
    json_set(
        world_add(&world.desired.objects, "Pod/web")->body, "spec",
        json_build("{'volumes': [{'name': 'login-page', 'secret': {'secretName': 'login'}}]}"));
    assert_steps(&world, "Delete Delete login-page, Delete Retain login");
}

TEST(test_a_config_map_with_somebody_elses_key_is_retained)
{
    SCOPED(World) world = world_make(PURPOSE_UPGRADE);
    json_append(json_at(world_deploy(&world, "ConfigMap/ca"), "metadata", "managedFields"),
                json_build("{'manager': 'injector', 'fieldsV1': {'f:data': {'f:ca.crt': {}}}}"));
    json_append(json_at(world_deploy(&world, "ConfigMap/seen"), "metadata", "managedFields"),
                json_build("{'manager': 'x', 'fieldsV1': {'f:metadata': {'f:labels': {}}}}"));
    assert_steps(&world, "Delete Delete seen, Delete Retain ca");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_volume_and_its_password_outlive_a_prune_and_an_uninstall),
        cmocka_unit_test(test_a_purge_deletes_them),
        cmocka_unit_test(test_a_disposable_volume_goes_and_needs_no_password),
        cmocka_unit_test(test_a_pruned_stateful_set_lets_go_of_its_claims_first),
        cmocka_unit_test(test_an_uninstalled_stateful_set_takes_its_claims_if_it_says_so),
        cmocka_unit_test(test_the_owner_of_a_volume_is_found_through_other_objects),
        cmocka_unit_test(test_a_password_stays_with_a_custom_resource_that_owns_a_volume),
        cmocka_unit_test(
            test_a_renamed_secret_leaves_its_password_only_if_the_release_has_a_volume),
        cmocka_unit_test(test_of_two_owners_of_a_volume_the_first_to_go_stays),
        cmocka_unit_test(test_a_secret_that_the_revision_still_names_is_retained),
        cmocka_unit_test(test_a_config_map_with_somebody_elses_key_is_retained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
