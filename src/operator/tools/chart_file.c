#include <sys/stat.h>

#include "keelson/base/chart_parts.h"
#include "keelson/base/file.h"
#include "keelson/operator/tools.h"
#include "keelson/source/configmap.h"

#define PACKED_NAME "chart"

static bool run_pack(const char *folder, bool reads_stderr, Buffer *output, bool *has_passed,
                     Error *err)
{
    AUTO(char) program = file_beside_program("keelson", err);
    char *arguments[] = {program, "pack", "--name", PACKED_NAME, "--", (char *)folder, NULL};
    ChildCommand command = {
        .arguments = arguments, .timeout = MINUTES(2), .reads_stderr = reads_stderr};
    AUTO(Child) child = program ? child_start(&command, err) : NULL;
    if (!child || !child_read(child, output, MANIFEST_FILE_LIMIT, err) ||
        !child_await_exit(child, err))
        return false;
    *has_passed = !child_exit(child).status && !child_exit(child).signal;
    return true;
}

static bool explain(const char *folder, Error *err)
{
    SCOPED(Buffer) said = {0};
    bool has_passed = false;
    if (!run_pack(folder, true, &said, &has_passed, err))
        return false;
    SCOPED(TextList) lines = {0};
    text_list_split(&lines, buffer_text(&said), '\n');
    const char *last = lines.count ? lines.items[lines.count - 1] : "it could not be packed";
    return error_set_kind(err, ERROR_INVALID, "%s",
                          last + (text_starts_with(last, "keelson: ") ? strlen("keelson: ") : 0));
}

bool chart_file_read(const char *path, Buffer *archive, Error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return file_read(archive, path, CHART_ARCHIVE_LIMIT, err);
    SCOPED(Buffer) yaml = {0};
    bool has_passed = false;
    if (!run_pack(path, false, &yaml, &has_passed, err))
        return false;
    if (!has_passed)
        return explain(path, err);
    SCOPED(FileReader) reader = {0};
    AUTO(Json) configmaps = json_array();
    return files_read_objects(&reader, &yaml, configmaps, &(int){0}, err) &&
           configmap_fetch_chart(&(SourceScope){.given = configmaps}, PACKED_NAME, archive, err);
}
