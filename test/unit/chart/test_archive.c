#include "keelson/chart/files.h"
#include "unit.h"

static void write_one(Buffer *archive, const char *name, Span content)
{
    ChartFile file = {name, content};
    archive_write(archive, "app", &(ChartFiles){.items = &file, .count = 1});
}

TEST(test_names_and_sizes_around_the_edges_of_a_block_come_back)
{
    char filler[1100];
    memset(filler, 'x', sizeof filler);
    for (size_t size = 1; size<1020; size += size % 512> 505 || size < 110 ? 1 : 99) {
        SCOPED(Arena) arena = {0};
        SCOPED(Buffer) archive = {0};
        ChartFiles files = {0};
        const char *name = arena_copy(&arena, filler, size);
        write_one(&archive, name, (Span){filler, size - 1});
        assert_true(archive_read(&arena, span_of_buffer(&archive), &(ChartUsage){0}, &files, NULL));
        assert_int_equal(files.count, 1);
        assert_string_equal(files.items[0].name, name);
        assert_string_equal(files.items[0].content.data, name + 1);
    }
}

TEST(test_an_archive_cut_at_any_byte_is_refused)
{
    SCOPED(Buffer) archive = {0};
    write_one(&archive, "Chart.yaml", span_of("name: app"));
    for (size_t length = 2; length < archive.length; length++) {
        SCOPED(Arena) arena = {0};
        SCOPED(Error) err = {0};
        assert_false(archive_read(&arena, (Span){archive.data, length}, &(ChartUsage){0},
                                  &(ChartFiles){0}, &err));
        assert_string_equal(err.message, "the chart archive is truncated");
    }
}

TEST(test_the_limits_count_what_was_read_before)
{
    SCOPED(Arena) arena = {0};
    SCOPED(Buffer) archive = {0};
    SCOPED(Error) err = {0};
    ChartUsage usage = {.bytes = CHART_EXPANDED_LIMIT - 3};
    write_one(&archive, "file", span_of("abc"));
    assert_true(archive_read(&arena, span_of_buffer(&archive), &usage, &(ChartFiles){0}, &err));
    assert_false(archive_read(&arena, span_of_buffer(&archive), &usage, &(ChartFiles){0}, &err));
    assert_int_equal(err.kind, ERROR_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_and_sizes_around_the_edges_of_a_block_come_back),
        cmocka_unit_test(test_an_archive_cut_at_any_byte_is_refused),
        cmocka_unit_test(test_the_limits_count_what_was_read_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
