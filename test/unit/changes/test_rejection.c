#include "keelson/changes/rejection.h"
#include "unit.h"

static const RevisionEffects none = {0};

static RevisionEffects changing(const char *kind)
{
    RevisionEffects effects = {0};
    revision_effects_add(&effects, kind, true);
    return effects;
}

static RevisionEffects hooked(const char *kind)
{
    RevisionEffects effects = {0};
    revision_effects_add_hook(&effects, kind);
    return effects;
}

static RejectionVerdict judge(Rejection rejection, RevisionEffects effects)
{
    return rejection_judge(&rejection, &effects);
}

TEST(test_what_is_not_up_yet_may_pass)
{
    static const KubeCause causes[] = {CAUSE_WEBHOOK_DOWN, CAUSE_API_DOWN, CAUSE_NOT_SERVED,
                                       CAUSE_NO_DRY_RUN};
    for (size_t i = 0; i < LENGTH(causes); i++)
        assert_int_equal(judge((Rejection){.cause = causes[i]}, none), REJECTION_MAY_PASS);
    assert_int_equal(judge((Rejection){.kind = ERROR_CONFLICT}, none), REJECTION_MAY_PASS);
    assert_int_equal(judge((Rejection){.kind = ERROR_UNAVAILABLE}, none), REJECTION_FINAL);
}

TEST(test_an_invalid_new_object_is_final_whatever_a_hook_does)
{
    Rejection invalid = {.cause = CAUSE_VALIDATION};
    assert_int_equal(judge(invalid, hooked("Job")), REJECTION_FINAL);
    assert_int_equal(judge(invalid, changing("MutatingWebhookConfiguration")), REJECTION_MAY_PASS);
    invalid.is_custom = true;
    assert_int_equal(judge(invalid, none), REJECTION_FINAL);
    assert_int_equal(judge(invalid, hooked("Widget")), REJECTION_FINAL);
    assert_int_equal(judge(invalid, hooked("Job")), REJECTION_MAY_PASS);
}

TEST(test_a_hook_that_runs_code_may_clear_the_way_for_an_immutable_change)
{
    Rejection immutable = {.cause = CAUSE_VALIDATION, .exists = true};
    assert_int_equal(judge(immutable, hooked("ConfigMap")), REJECTION_FINAL);
    assert_int_equal(judge(immutable, hooked("Widget")), REJECTION_FINAL);
    assert_int_equal(judge(immutable, hooked("Job")), REJECTION_FINAL_IF_INVALID_AS_NEW);
    immutable.starts_afresh = true;
    assert_int_equal(judge(immutable, none), REJECTION_FINAL_IF_INVALID_AS_NEW);
    immutable.cause = CAUSE_SCHEMA;
    assert_int_equal(judge(immutable, hooked("Job")), REJECTION_FINAL);
}

TEST(test_a_denial_is_final_unless_the_revision_bears_on_it)
{
    Rejection denied = {.cause = CAUSE_DENIED};
    RevisionEffects standing = {0};
    revision_effects_add(&standing, "ResourceQuota", false);
    assert_int_equal(judge(denied, standing), REJECTION_FINAL);
    revision_effects_add(&standing, "ValidatingWebhookConfiguration", false);
    assert_int_equal(judge(denied, standing), REJECTION_MAY_PASS);
    assert_int_equal(judge(denied, changing("ResourceQuota")), REJECTION_MAY_PASS);
    assert_int_equal(judge(denied, changing("ConfigMap")), REJECTION_FINAL);
    denied.names_new_object = true;
    assert_int_equal(judge(denied, none), REJECTION_MAY_PASS);
}

TEST(test_a_missing_right_role_or_namespace_may_come_with_the_revision)
{
    Rejection forbidden = {.kind = ERROR_FORBIDDEN};
    Rejection homeless = {.kind = ERROR_NOT_FOUND, .cause = CAUSE_NO_NAMESPACE};
    assert_int_equal(judge(forbidden, none), REJECTION_FINAL);
    assert_int_equal(judge(forbidden, changing("RoleBinding")), REJECTION_MAY_PASS);
    assert_int_equal(judge((Rejection){.kind = ERROR_NOT_FOUND}, hooked("Role")),
                     REJECTION_MAY_PASS);
    assert_int_equal(judge(homeless, changing("Role")), REJECTION_FINAL);
    homeless.namespace_changes = true;
    assert_int_equal(judge(homeless, none), REJECTION_MAY_PASS);
}

TEST(test_a_port_may_be_freed_by_another_service_of_the_revision)
{
    RevisionEffects effects = changing("Service");
    assert_int_equal(judge((Rejection){.cause = CAUSE_ALLOCATED}, effects), REJECTION_FINAL);
    revision_effects_add(&effects, "Service", true);
    assert_int_equal(judge((Rejection){.cause = CAUSE_ALLOCATED}, effects), REJECTION_MAY_PASS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_is_not_up_yet_may_pass),
        cmocka_unit_test(test_an_invalid_new_object_is_final_whatever_a_hook_does),
        cmocka_unit_test(test_a_hook_that_runs_code_may_clear_the_way_for_an_immutable_change),
        cmocka_unit_test(test_a_denial_is_final_unless_the_revision_bears_on_it),
        cmocka_unit_test(test_a_missing_right_role_or_namespace_may_come_with_the_revision),
        cmocka_unit_test(test_a_port_may_be_freed_by_another_service_of_the_revision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
