#include "unit.h"

#include <math.h>

#include "keelson/value/calendar.h"
#include "keelson/value/number.h"

TEST(test_any_double_reads_back_from_its_text)
{
    uint64_t bits = 1;
    for (int i = 0; i < 5000; i++) {
        bits = bits * 6364136223846793005 + 1442695040888963407;
        double number;
        memcpy(&number, &bits, sizeof number);
        for (const char *format = "efgx"; *format && isfinite(number); format++) {
            SCOPED(Buffer) text = {0};
            double back = 0;
            number_print_float(&text, number, *format, -1);
            assert_true(number_parse_float(span_of_buffer(&text), &back));
            assert_true(back == number);
        }
    }
}

TEST(test_exponent_appears_sooner_in_templates_than_in_json)
{
    const struct {
        double number;
        const char *texts;
    } cases[] = {
        {999999, "999999 999999"}, {1e6, "1e+06 1000000"},        {1e21, "1e+21 1e+21"},
        {1e-5, "1e-05 0.00001"},   {-1.5e-7, "-1.5e-07 -1.5e-7"}, {0.1, "0.1 0.1"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        SCOPED(Buffer) text = {0};
        number_print_float(&text, cases[i].number, 'g', -1);
        buffer_append_byte(&text, ' ');
        number_print_json(&text, cases[i].number);
        assert_string_equal(text.data, cases[i].texts);
    }
}

TEST(test_integers_parse_up_to_their_bounds_and_no_further)
{
    int64_t number = 0;
    assert_true(number_parse_int(span_of("-9223372036854775808"), 10, &number));
    assert_true(number == INT64_MIN);
    assert_true(number_parse_int(span_of("0x7fff_ffff_ffff_ffff"), 0, &number));
    assert_true(number == INT64_MAX);
    assert_false(number_parse_int(span_of("9223372036854775808"), 10, &number));
    assert_false(number_parse_int(span_of("1_000"), 10, &number));
}

TEST(test_every_day_has_one_date)
{
    Date previous = calendar_date(-800000);
    for (int64_t day = -799999; day < 200000; day++) {
        Date date = calendar_date(day);
        assert_true(calendar_day_number(date.year, date.month, date.day) == day);
        assert_true(date.day == previous.day + 1 ||
                    previous.day == calendar_days_in_month(previous.year, previous.month));
        previous = date;
    }
    assert_int_equal(calendar_day_number(2000, 3, 1), 11017);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_double_reads_back_from_its_text),
        cmocka_unit_test(test_exponent_appears_sooner_in_templates_than_in_json),
        cmocka_unit_test(test_integers_parse_up_to_their_bounds_and_no_further),
        cmocka_unit_test(test_every_day_has_one_date),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
