#include "unit.h"

#include "keelson/base/semver.h"

static Semver parsed(const char *text)
{
    Semver version = {0};
    assert_true(semver_parse(&version, text, NULL));
    return version;
}

TEST(test_missing_numbers_are_zero_and_labels_are_kept)
{
    Semver version = parsed("v1.34-rc.1+gke.7");
    SCOPED(Buffer) text = {0};
    semver_print(&text, &version);
    assert_int_equal(version.major, 1);
    assert_int_equal(version.minor, 34);
    assert_string_equal(text.data, "1.34.0-rc.1+gke.7");
}

TEST(test_malformed_versions_are_refused)
{
    const char *texts[] = {"", "x", "1.", "1.2.3.4", "1.2.3-01", "1.2.3+", "18446744073709551616"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        SCOPED(Error) err = {0};
        assert_false(semver_parse(&(Semver){0}, texts[i], &err));
        assert_int_equal(err.kind, ERROR_INVALID);
        assert_contains(err.message, "invalid semantic version");
    }
}

TEST(test_versions_order_by_precedence)
{
    const char *rising[] = {"0.9.9",         "1.0.0-2",       "1.0.0-10",     "1.0.0-alpha",
                            "1.0.0-alpha.1", "1.0.0-alpha.b", "1.0.0-alphab", "1.0.0",
                            "1.0.1",         "1.2",           "1.10",         "2"};
    for (size_t i = 0; i < LENGTH(rising); i++) {
        for (size_t j = 0; j < LENGTH(rising); j++) {
            Semver a = parsed(rising[i]);
            Semver b = parsed(rising[j]);
            assert_int_equal(semver_compare(&a, &b), (i > j) - (i < j));
        }
    }
}

TEST(test_ranges_hold_their_versions_and_no_others)
{
    const struct {
        const char *range;
        const char *inside;
        const char *outside;
    } cases[] = {
        {"1.2.3", "1.2.3+build", "1.2.4"},
        {"1.2.x", "1.2.9", "1.3.0"},
        {"*", "0.0.1", "1.0.0-rc"},
        {">=1.25.0-0", "1.30.1-gke.1", "1.24.9"},
        {">=1.25.0", "1.25.0", "1.30.1-gke.1"},
        {">1.2", "1.3.0", "1.2.9"},
        {"<=1.2", "1.2.9", "1.3.0"},
        {"~1.2.3", "1.2.9", "1.3.0"},
        {"^1.2.3", "1.9.0", "2.0.0"},
        {"^0.2.3", "0.2.9", "0.3.0"},
        {"!=1.x", "2.0.0", "1.5.0"},
        {"1.2 - 1.4", "1.4.7", "1.5.0"},
        {">= 1, < 2 || 3", "3.1.0", "2.5.0"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        Semver member = parsed(cases[i].inside);
        Semver stranger = parsed(cases[i].outside);
        bool inside = false;
        assert_true(semver_in_range(&member, cases[i].range, &inside, NULL) && inside);
        assert_true(semver_in_range(&stranger, cases[i].range, &inside, NULL) && !inside);
    }
}

TEST(test_malformed_range_is_refused_even_after_a_match)
{
    Semver version = parsed("1.0.0");
    SCOPED(Error) err = {0};
    assert_false(semver_in_range(&version, "1 || latest", &(bool){false}, &err));
    assert_int_equal(err.kind, ERROR_INVALID);
    assert_contains(err.message, "1 || latest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_missing_numbers_are_zero_and_labels_are_kept),
        cmocka_unit_test(test_malformed_versions_are_refused),
        cmocka_unit_test(test_versions_order_by_precedence),
        cmocka_unit_test(test_ranges_hold_their_versions_and_no_others),
        cmocka_unit_test(test_malformed_range_is_refused_even_after_a_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
