#include "unit.h"

#include "keelson/base/secret_texts.h"

static void assert_hides(const char *secret, const char *message, const char *expected)
{
    SCOPED(SecretTexts) secrets = {0};
    secret_texts_add(&secrets, secret);
    AUTO(char) hidden = secret_texts_hide(&secrets, message);
    assert_string_equal(hidden, expected);
}

TEST(test_a_text_is_hidden_however_it_is_quoted_or_cut)
{
    assert_hides("first\"second\nthird", "got \"first\\\"second\\nthird\"", "got \"***\\n***\"");
    assert_hides("open sesame&co", "OPEN SESAME&CO open+sesame%26co", "*** ***");
    assert_hides("correct horse battery", "got correct horse ba...", "got ***...");
}

TEST(test_a_short_text_is_hidden_only_where_it_is_not_chance)
{
    assert_hides("x7Q", "hook-x7q and ax7qb", "hook-*** and ax7qb");
    assert_hides("to", "failed to set \"to\"", "failed to set \"***\"");
    assert_hides("1", "revision 1 has \"1\"", "revision 1 has \"1\"");
    assert_hides("true", "it is true", "it is true");
}

TEST(test_a_common_text_stays_in_names)
{
    SCOPED(SecretTexts) secrets = {0};
    secret_texts_add_common(&secrets, "web");
    AUTO(char) message = secret_texts_hide(&secrets, "Job shop/web: no login with web.");
    AUTO(char) field = secret_texts_hide_in_field(&secrets, "web");
    assert_string_equal(message, "Job shop/web: no login with ***.");
    assert_string_equal(field, "web");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_text_is_hidden_however_it_is_quoted_or_cut),
        cmocka_unit_test(test_a_short_text_is_hidden_only_where_it_is_not_chance),
        cmocka_unit_test(test_a_common_text_stays_in_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
