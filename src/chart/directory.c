#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "ignore.h"
#include "keelson/base/file.h"
#include "keelson/chart/files.h"

typedef struct {
    Arena *arena;
    const char *top;
    IgnoreRules rules;
    ChartUsage *usage;
    ChartFiles *files;
    TextList *warnings;
} Walk;

static bool fail_on(const char *path, Error *err)
{
    return error_set(err, "%s: %s", path, strerror(errno));
}

static bool read_file(Arena *arena, const char *path, const struct stat *status, const char *name,
                      ChartFiles *files, Error *err)
{
    if (!S_ISREG(status->st_mode))
        return error_set_kind(err, ERROR_INVALID, "%s is not a regular file", path);
    SCOPED(Buffer) content = {0};
    if (!file_read(&content, path, CHART_FILE_SIZE_LIMIT, err))
        return false;
    chart_files_add(arena, files, arena_copy(arena, name, strlen(name)),
                    value_string(arena, span_of_buffer(&content)).string);
    return true;
}

static bool read_ignore_rules(Walk *walk, Error *err)
{
    AUTO(char) path = text_format("%s/.helmignore", walk->top);
    ChartFiles found = {0};
    struct stat status;
    if (stat(path, &status) == 0 && !read_file(walk->arena, path, &status, "", &found, err))
        return false;
    const char *text = found.count ? found.items[0].content.data : "";
    return ignore_parse(walk->arena, text, &walk->rules, err) || error_wrap(err, "%s", path);
}

static bool list_entries(const char *path, TextList *names, Error *err)
{
    DIR *directory = opendir(path);
    if (!directory)
        return fail_on(path, err);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            text_list_add(names, entry->d_name);
    closedir(directory);
    text_list_sort(names);
    return true;
}

static bool visit_directory(Walk *walk, const char *prefix, Error *err);

static bool visit(Walk *walk, const char *name, Error *err)
{
    AUTO(char) path = text_format("%s/%s", walk->top, name);
    if (strlen(name) > CHART_PATH_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "%s: longer than the limit of %d bytes", path,
                              CHART_PATH_LIMIT);
    struct stat status;
    if (lstat(path, &status) != 0)
        return fail_on(path, err);
    bool is_link = S_ISLNK(status.st_mode);
    if (is_link && stat(path, &status) != 0)
        return fail_on(path, err);

    bool is_directory = S_ISDIR(status.st_mode);
    if (ignore_matches(&walk->rules, name, is_directory))
        return true;
    if (is_link) {
        AUTO(char) warning = text_format("%s is a symbolic link; the chart holds its target", path);
        text_list_add(walk->warnings, warning);
    }
    if (!chart_usage_add(walk->usage, is_directory ? 0 : status.st_size, err))
        return error_wrap(err, "%s", path);
    if (!is_directory)
        return read_file(walk->arena, path, &status, name, walk->files, err);
    AUTO(char) prefix = text_format("%s/", name);
    return visit_directory(walk, prefix, err);
}

static bool visit_directory(Walk *walk, const char *prefix, Error *err)
{
    AUTO(char) path = text_format("%s/%s", walk->top, prefix);
    SCOPED(TextList) entries = {0};
    if (!list_entries(path, &entries, err))
        return false;
    VECTOR_EACH (entry, &entries) {
        AUTO(char) name = text_format("%s%s", prefix, *entry);
        if (!visit(walk, name, err))
            return false;
    }
    return true;
}

bool directory_read(Arena *arena, const char *path, ChartUsage *usage, ChartFiles *files,
                    TextList *warnings, Error *err)
{
    Walk walk = {.arena = arena, .top = path, .usage = usage, .files = files, .warnings = warnings};
    return read_ignore_rules(&walk, err) && visit_directory(&walk, "", err);
}
