#include "unit.h"

#include "keelson/base/line_diff.h"
#include "keelson/base/text.h"

static char *show(const char *before, const char *after, size_t context, const char *signs)
{
    DiffLines lines = line_diff(before, after, context);
    Buffer out = {0};
    VECTOR_EACH (line, &lines) {
        if (signs && !strchr(signs, line->sign))
            continue;
        if (!signs)
            buffer_append_byte(&out, line->sign);
        if (line->sign == '@')
            buffer_printf(&out, "%zu\n", line->number);
        else
            buffer_printf(&out, "%.*s\n", (int)strcspn(line->text, "\n"), line->text);
    }
    free(lines.items);
    return buffer_take(&out);
}

TEST(test_only_the_lines_around_a_change_are_shown)
{
    AUTO(char) shown = show("a\nb\nc\nd\ne\nf\ng\n", "a\nb\nc\nD\ne\nf\ng\n", 1, NULL);
    AUTO(char) nothing = show("a\nb\n", "a\nb\n", 1, NULL);
    assert_string_equal(shown, "@3\n c\n-d\n+D\n e\n");
    assert_string_equal(nothing, "");
}

static char *random_lines(unsigned *seed, int count)
{
    Buffer text = {0};
    for (int i = 0; i < count; i++)
        buffer_printf(&text, "%d\n", rand_r(seed) % 5);
    buffer_append_text(&text, "end\n");
    return buffer_take(&text);
}

/* The last round is past the limit of the search. */
TEST(test_a_whole_diff_holds_both_texts)
{
    unsigned seed = 1;
    for (int round = 0; round <= 300; round++) {
        int count = round < 300 ? rand_r(&seed) % 30 : 5000;
        AUTO(char) before = random_lines(&seed, count);
        AUTO(char) after = random_lines(&seed, count / 2 + 1);
        if (text_equal(before, after))
            continue;
        AUTO(char) old = show(before, after, 10000, " -");
        AUTO(char) new = show(before, after, 10000, " +");
        assert_string_equal(old, before);
        assert_string_equal(new, after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_the_lines_around_a_change_are_shown),
        cmocka_unit_test(test_a_whole_diff_holds_both_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
