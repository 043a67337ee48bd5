#include "unit.h"

#include "keelson/loop/retry.h"

TEST(test_five_attempts_are_allowed_with_growing_delays)
{
    Retry retry = {0};
    int attempts = 1;
    for (Milliseconds before = 0; retry_allows(&retry); attempts++) {
        assert_true(retry_delay(&retry) > before);
        before = retry_delay(&retry);
    }
    assert_int_equal(attempts, 5);
    assert_false(retry_allows(&retry));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_five_attempts_are_allowed_with_growing_delays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
