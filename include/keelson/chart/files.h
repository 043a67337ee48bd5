/* The files of a chart, from an archive or a directory, before anything is made of them. */
#pragma once

#include "keelson/base/text.h"
#include "keelson/value/value.h"

/* For a chart and all its subcharts together. Going past one fails with ERROR_LIMIT. */
enum {
    CHART_EXPANDED_LIMIT = 100 << 20,
    CHART_FILE_SIZE_LIMIT = 5 << 20, /* for each file */
    CHART_FILE_COUNT_LIMIT = 20000,
    CHART_PATH_LIMIT = 1024,
};

/* Both are followed by a NUL. */
typedef struct {
    const char *name; /* from the chart's top, with no empty, "." or ".." part */
    Span content;     /* without a byte order mark */
} ChartFile;

/* The items live in an arena. */
typedef VECTOR(ChartFile) ChartFiles;

/* What has been read so far, to hold against the limits. Zeroed at first. */
typedef struct {
    size_t bytes;
    size_t files;
} ChartUsage;

/* Counts one more file or directory, of `size` bytes. */
bool chart_usage_add(ChartUsage *usage, uint64_t size, Error *err);

/* Borrows `name` and `content`. */
void chart_files_add(Arena *arena, ChartFiles *files, const char *name, Span content);

/* Adds the files of a gzipped tar archive, without the directory that holds them all. */
bool archive_read(Arena *arena, Span archive, ChartUsage *usage, ChartFiles *files, Error *err);
/* Appends an archive with the files under `directory`. Equal input gives equal bytes. */
void archive_write(Buffer *out, const char *directory, const ChartFiles *files);

/* Adds the files under `path` that its .helmignore lets through, in order of their names. Follows
 * symbolic links, and warns of each. */
bool directory_read(Arena *arena, const char *path, ChartUsage *usage, ChartFiles *files,
                    TextList *warnings, Error *err);
