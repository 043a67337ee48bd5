#include "unit.h"

#include "decide/release_state.h"
#include "decide/renewal.h"

enum {
    NOW = 1000000
};

static HistoryEntry upgrade_at(Stage stage)
{
    return (HistoryEntry){.revision = 2, .operation = OPERATION_UPGRADE, .stage = stage};
}

static HistoryEntry failed(int times)
{
    HistoryEntry entry = upgrade_at(STAGE_APPLY);
    entry.request = "first";
    entry.failures.count = times;
    return entry;
}

static ReleaseObservation seeing(const HistoryEntry *entry)
{
    return (ReleaseObservation){.latest = entry,
                                .policy = {.retries = -1},
                                .request = "first",
                                .now = NOW,
                                .latest_record = 2,
                                .has_deployed_record = true};
}

#define assert_decides(seen, wanted_state, wanted_action) \
    do {                                                  \
        ReleaseDecision decision = release_decide(&seen); \
        assert_int_equal(decision.state, wanted_state);   \
        assert_int_equal(decision.action, wanted_action); \
    } while (0)

TEST(test_a_release_without_records_is_installed_whatever_its_history_says)
{
    HistoryEntry entry = upgrade_at(STAGE_DONE);
    ReleaseObservation seen = {.policy = {.retries = -1}};
    assert_decides(seen, RELEASE_ABSENT, ACTION_INSTALL);
    seen.latest = &entry;
    assert_decides(seen, RELEASE_ABSENT, ACTION_INSTALL);
}

TEST(test_a_record_that_is_not_keelsons_is_upgraded_and_never_resumed)
{
    ReleaseObservation seen = seeing(NULL);
    assert_decides(seen, RELEASE_UNMANAGED, ACTION_UPGRADE);
    HistoryEntry by_helm = {.revision = 2};
    seen = seeing(&by_helm);
    assert_decides(seen, RELEASE_UNMANAGED, ACTION_UPGRADE);

    HistoryEntry own = upgrade_at(STAGE_DONE);
    seen = seeing(&own);
    seen.latest_record = 3;
    assert_decides(seen, RELEASE_UNMANAGED, ACTION_UPGRADE);
    seen = seeing(&own);
    seen.uninstalled = true;
    seen.has_deployed_record = false;
    assert_decides(seen, RELEASE_UNMANAGED, ACTION_INSTALL);
}

TEST(test_a_new_revision_is_named_for_its_first_cause)
{
    HistoryEntry entry = upgrade_at(STAGE_DONE);
    ReleaseObservation seen = seeing(&entry);
    assert_decides(seen, RELEASE_DEPLOYED, ACTION_CHECK_DRIFT);
    seen.apis_changed = true;
    assert_decides(seen, RELEASE_APIS_CHANGED, ACTION_UPGRADE);
    seen.altered = true;
    assert_decides(seen, RELEASE_ALTERED, ACTION_UPGRADE);
    seen.inputs_changed = true;
    assert_decides(seen, RELEASE_OUTDATED, ACTION_UPGRADE);
}

TEST(test_a_revision_goes_on_from_its_stage)
{
    HistoryEntry entry = upgrade_at(STAGE_PRE_HOOKS);
    ReleaseObservation seen = seeing(&entry);
    for (; entry.stage < STAGE_TEST; entry.stage++)
        assert_decides(seen, RELEASE_IN_PROGRESS, ACTION_RESUME);
    assert_decides(seen, RELEASE_UNTESTED, ACTION_TEST);
}

TEST(test_a_failure_is_retried_once_in_a_pass_and_not_before_its_time)
{
    HistoryEntry entry = failed(7);
    ReleaseObservation seen = seeing(&entry);
    assert_decides(seen, RELEASE_FAILED, ACTION_RESUME);
    seen.attempted = true;
    assert_decides(seen, RELEASE_BACKING_OFF, ACTION_STOP);

    Timestamp later = clock_timestamp_of(NOW + 1);
    entry.failures.retry_at = later.text;
    seen.attempted = false;
    assert_decides(seen, RELEASE_BACKING_OFF, ACTION_STOP);
    seen.now++;
    assert_decides(seen, RELEASE_FAILED, ACTION_RESUME);
    entry.stage = STAGE_TEST;
    assert_decides(seen, RELEASE_FAILED, ACTION_TEST);
}

TEST(test_retries_end_until_an_input_or_the_request_changes)
{
    HistoryEntry entry = failed(2);
    ReleaseObservation seen = seeing(&entry);
    seen.policy.retries = 2;
    assert_decides(seen, RELEASE_FAILED, ACTION_RESUME);
    entry.failures.count++;
    assert_decides(seen, RELEASE_OUT_OF_RETRIES, ACTION_STOP);
    seen.request = "second";
    assert_decides(seen, RELEASE_IN_PROGRESS, ACTION_RESUME);
    seen.request = "first";
    seen.inputs_changed = true;
    assert_decides(seen, RELEASE_OUTDATED, ACTION_UPGRADE);
}

TEST(test_a_rollback_comes_after_the_retries_that_are_asked_for)
{
    HistoryEntry entry = failed(1);
    ReleaseObservation seen = seeing(&entry);
    seen.policy.rolls_back = true;
    assert_decides(seen, RELEASE_FAILED, ACTION_ROLL_BACK);
    seen.policy.retries = 1;
    assert_decides(seen, RELEASE_FAILED, ACTION_RESUME);
    entry.failures.count++;
    assert_decides(seen, RELEASE_FAILED, ACTION_ROLL_BACK);
    seen.cannot_roll_back = true;
    assert_decides(seen, RELEASE_OUT_OF_RETRIES, ACTION_STOP);
}

TEST(test_only_a_failed_upgrade_is_rolled_back)
{
    HistoryEntry entry = failed(1);
    ReleaseObservation seen = seeing(&entry);
    seen.policy.rolls_back = true;
    entry.operation = OPERATION_INSTALL;
    assert_decides(seen, RELEASE_FAILED, ACTION_RESUME);
    entry.operation = OPERATION_ROLLBACK;
    assert_decides(seen, RELEASE_FAILED, ACTION_RESUME);
    entry.operation = OPERATION_UPGRADE;
    entry.stage = STAGE_TEST;
    assert_decides(seen, RELEASE_FAILED, ACTION_TEST);
}

TEST(test_a_rolled_back_upgrade_waits_for_a_new_request)
{
    HistoryEntry entry = {
        .revision = 2, .operation = OPERATION_ROLLBACK, .stage = STAGE_DONE, .request = "first"};
    ReleaseObservation seen = seeing(&entry);
    assert_decides(seen, RELEASE_ROLLED_BACK, ACTION_CHECK_DRIFT);
    seen.request = "second";
    assert_decides(seen, RELEASE_REQUESTED_AGAIN, ACTION_UPGRADE);
    entry.stage = STAGE_APPLY;
    assert_decides(seen, RELEASE_IN_PROGRESS, ACTION_RESUME);
}

TEST(test_a_hooks_back_off_doubles_up_to_ten_minutes)
{
    assert_int_equal(release_hook_backoff(1), SECONDS(15));
    assert_int_equal(release_hook_backoff(3), MINUTES(1));
    assert_int_equal(release_hook_backoff(100000), MINUTES(10));
}

TEST(test_a_rotation_or_an_aging_certificate_gets_a_revision)
{
    HistoryEntry entry = upgrade_at(STAGE_DONE);
    ReleaseObservation seen = seeing(&entry);
    seen.renew_at = NOW + 1;
    assert_decides(seen, RELEASE_DEPLOYED, ACTION_CHECK_DRIFT);
    seen.renew_at = NOW;
    assert_decides(seen, RELEASE_RENEWAL_DUE, ACTION_UPGRADE);
    seen.rotation_asked = true;
    assert_decides(seen, RELEASE_ROTATION_ASKED, ACTION_UPGRADE);
}

TEST(test_only_a_text_that_the_release_has_not_had_asks_for_a_rotation)
{
    SCOPED(HistoryEntry) first = upgrade_at(STAGE_DONE);
    SCOPED(HistoryEntry) second = upgrade_at(STAGE_DONE);
    assert_false(rotation_is_asked(NULL, "one"));
    rotation_note(&first, NULL, "one");
    assert_true(rotation_is_asked(&first, "two"));
    rotation_note(&second, &first, "two");
    assert_false(rotation_is_asked(&second, "one"));
    assert_false(rotation_is_asked(&second, "two"));
    assert_false(rotation_is_asked(&second, ""));
}

static HistoryEntry requested_rollback(void)
{
    return (HistoryEntry){.revision = 2,
                          .operation = OPERATION_ROLLBACK,
                          .stage = STAGE_DONE,
                          .request = "earlier",
                          .rollback = {.to = 1, .is_requested = true}};
}

TEST(test_only_new_inputs_or_a_resume_end_a_persons_rollback)
{
    HistoryEntry entry = requested_rollback();
    ReleaseObservation seen = seeing(&entry);
    seen.apis_changed = seen.rotation_asked = true;
    seen.command = COMMAND_RENDER;
    assert_decides(seen, RELEASE_ROLLED_BACK, ACTION_CHECK_DRIFT);
    seen.altered = true;
    assert_decides(seen, RELEASE_LEFT_ALONE, ACTION_STOP);
    seen.inputs_changed = true;
    assert_decides(seen, RELEASE_OUTDATED, ACTION_UPGRADE);
    seen = seeing(&entry);
    seen.command = COMMAND_RESUME;
    assert_decides(seen, RELEASE_REQUESTED_AGAIN, ACTION_UPGRADE);
}

TEST(test_helms_rollback_is_left_alone_unless_keelson_has_no_revision)
{
    HistoryEntry entry = upgrade_at(STAGE_DONE);
    ReleaseObservation seen = seeing(&entry);
    seen.latest_record = 3;
    seen.rolled_back_by_helm = true;
    assert_decides(seen, RELEASE_LEFT_ALONE, ACTION_STOP);
    seen.latest = NULL;
    assert_decides(seen, RELEASE_UNMANAGED, ACTION_UPGRADE);
}

TEST(test_a_resume_makes_no_revision_of_a_release_that_is_not_rolled_back)
{
    HistoryEntry entry = upgrade_at(STAGE_DONE);
    ReleaseObservation seen = seeing(&entry);
    seen.command = COMMAND_RESUME;
    assert_decides(seen, RELEASE_DEPLOYED, ACTION_CHECK_DRIFT);
    seen.command = COMMAND_RENDER;
    assert_decides(seen, RELEASE_REQUESTED_AGAIN, ACTION_UPGRADE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_release_without_records_is_installed_whatever_its_history_says),
        cmocka_unit_test(test_a_record_that_is_not_keelsons_is_upgraded_and_never_resumed),
        cmocka_unit_test(test_a_new_revision_is_named_for_its_first_cause),
        cmocka_unit_test(test_a_revision_goes_on_from_its_stage),
        cmocka_unit_test(test_a_failure_is_retried_once_in_a_pass_and_not_before_its_time),
        cmocka_unit_test(test_retries_end_until_an_input_or_the_request_changes),
        cmocka_unit_test(test_a_rollback_comes_after_the_retries_that_are_asked_for),
        cmocka_unit_test(test_only_a_failed_upgrade_is_rolled_back),
        cmocka_unit_test(test_a_rolled_back_upgrade_waits_for_a_new_request),
        cmocka_unit_test(test_a_hooks_back_off_doubles_up_to_ten_minutes),
        cmocka_unit_test(test_a_rotation_or_an_aging_certificate_gets_a_revision),
        cmocka_unit_test(test_only_a_text_that_the_release_has_not_had_asks_for_a_rotation),
        cmocka_unit_test(test_only_new_inputs_or_a_resume_end_a_persons_rollback),
        cmocka_unit_test(test_helms_rollback_is_left_alone_unless_keelson_has_no_revision),
        cmocka_unit_test(test_a_resume_makes_no_revision_of_a_release_that_is_not_rolled_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
