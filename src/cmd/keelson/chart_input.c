#include "chart_input.h"

#include <sys/stat.h>

#include "commands.h"
#include "keelson/base/chart_parts.h"
#include "keelson/base/file.h"

bool chart_input_read(ChartInput *input, const char *path, Error *err)
{
    struct stat status;
    input->is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (!input->is_directory)
        return file_read(&input->archive, path, CHART_ARCHIVE_LIMIT, err);

    AUTO(char) chart_yaml = text_format("%s/Chart.yaml", path);
    if (stat(chart_yaml, &status) != 0)
        return error_set_kind(err, ERROR_INVALID, "%s is not a chart: it has no Chart.yaml", path);
    SCOPED(TextList) warnings = {0};
    bool complete =
        directory_read(&input->arena, path, &input->usage, &input->files, &warnings, err);
    command_warn(&warnings);
    return complete;
}

Chart *chart_input_load(ChartInput *input, Error *err)
{
    if (input->is_directory)
        return chart_load(&input->arena, &input->files, &input->usage, err);
    return chart_load_archive(&input->arena, span_of_buffer(&input->archive), err);
}

void chart_input_clear(ChartInput *input)
{
    arena_clear(&input->arena);
    buffer_clear(&input->archive);
}
