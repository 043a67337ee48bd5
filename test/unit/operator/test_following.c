#include "decide/following.h"
#include "keelson/base/text.h"
#include "unit.h"

TEST(test_what_a_deployed_release_does_with_an_offer)
{
    static const struct {
        const char *range, *deployed, *offered;
        OfferVerdict verdict;
    } cases[] = {
        {"", NULL, "2.0.0", OFFER_TAKEN},
        {"", NULL, NULL, OFFER_TAKEN},
        {"", "1.4.0", "1.9.0", OFFER_TAKEN},
        {"", "1.4.0+a", "v1.4.0", OFFER_TAKEN},
        {"", "1.4.0", "", OFFER_TAKEN},
        {"", "1.4.0", "2.0.0", OFFER_NEWER_MAJOR},
        {"", "0.9.0", "1.0.0", OFFER_NEWER_MAJOR},
        {"", "2.0.0-rc.1", "1.9.0", OFFER_BEHIND},
        {"", "1.4.0", NULL, OFFER_BEHIND},
        {"*", "1.4.0", "2.0.0", OFFER_TAKEN},
        {"1.x", "1.9.0", "1.4.0", OFFER_BEHIND},
        {"1.9.0", "1.9.0", NULL, OFFER_BEHIND},
        {"~1.4", "1.9.0", "1.4.0", OFFER_TAKEN},
        {"2.x", "1.9.0", NULL, OFFER_TAKEN},
        {"latest", "1.9.0", "1.4.0", OFFER_TAKEN},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        Offer offer = {
            .range = cases[i].range, .deployed = cases[i].deployed, .offered = cases[i].offered};
        assert_int_equal(following_decide(&offer), cases[i].verdict);
    }
}

TEST(test_the_range_of_a_major)
{
    AUTO(char) range = following_major_range("v12.3.4-rc.1");
    assert_string_equal(range, "12.x");
    assert_null(following_major_range("latest"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_a_deployed_release_does_with_an_offer),
        cmocka_unit_test(test_the_range_of_a_major),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
