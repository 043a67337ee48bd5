#include "throttle.h"
#include "unit.h"

/* Starts as many as one busy identity may, and tells how many. */
static size_t fill(Throttle *throttle, Milliseconds now)
{
    while (throttle_admits(throttle, throttle->under_way, now))
        throttle->under_way++;
    return throttle->under_way;
}

static void end_all(Throttle *throttle, int status, Milliseconds began, Milliseconds now)
{
    while (throttle->under_way)
        throttle_note_end(throttle, status, began, now);
}

TEST(test_a_full_connection_still_takes_the_first_request_of_another_identity)
{
    Throttle throttle = {0};
    assert_int_equal(fill(&throttle, 1), THROTTLE_WIDEST);
    assert_true(throttle_admits(&throttle, 0, 1));
    assert_false(throttle_admits(&throttle, 1, 1));
}

TEST(test_each_round_of_429s_halves_it_and_successes_widen_it)
{
    Throttle throttle = {0};
    fill(&throttle, 1);
    end_all(&throttle, 429, 1, 2);
    assert_int_equal(fill(&throttle, 3), THROTTLE_WIDEST / 2);
    end_all(&throttle, 429, 3, 4);
    assert_int_equal(fill(&throttle, 5), THROTTLE_WIDEST / 4);
    end_all(&throttle, 200, 5, 6);
    assert_int_equal(fill(&throttle, 7), THROTTLE_WIDEST / 4 + 1);
    assert_int_equal(fill(&throttle, MINUTES(2)), THROTTLE_WIDEST);
}

TEST(test_the_width_goes_by_the_quickest_answer)
{
    Throttle throttle = {.under_way = 4};
    size_t near = throttle_width(&throttle);
    throttle_note_end(&throttle, 0, 0, 1);
    throttle_note_end(&throttle, 200, 0, 500);
    assert_int_equal(throttle_width(&throttle), THROTTLE_WIDEST);
    throttle_note_end(&throttle, 404, 0, 1);
    throttle_note_end(&throttle, 200, 0, 500);
    assert_int_equal(throttle_width(&throttle), near);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_full_connection_still_takes_the_first_request_of_another_identity),
        cmocka_unit_test(test_each_round_of_429s_halves_it_and_successes_widen_it),
        cmocka_unit_test(test_the_width_goes_by_the_quickest_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
