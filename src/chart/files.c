#include "keelson/chart/files.h"

#include "keelson/base/arena_vector.h"

bool chart_usage_add(ChartUsage *usage, uint64_t size, Error *err)
{
    if (++usage->files > CHART_FILE_COUNT_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "the chart holds more than the limit of %d files",
                              CHART_FILE_COUNT_LIMIT);
    if (size > CHART_FILE_SIZE_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "the file is larger than the limit of %d MiB",
                              CHART_FILE_SIZE_LIMIT >> 20);
    if (size > CHART_EXPANDED_LIMIT - usage->bytes)
        return error_set_kind(err, ERROR_LIMIT, "the chart expands past the limit of %d MiB",
                              CHART_EXPANDED_LIMIT >> 20);
    usage->bytes += size;
    return true;
}

void chart_files_add(Arena *arena, ChartFiles *files, const char *name, Span content)
{
    ARENA_PUSH(arena, files, (ChartFile){name, span_without_bom(content)});
}
