/* The input is a chart as text: a line of --set assignments, then for each file a line "=== NAME"
 * and its content. It goes through loading, dependencies, values and manifests. */
#include "keelson/base/built_in.h"
#include "keelson/chart/render.h"
#include "keelson/chart/values.h"

static ChartFiles split_files(Arena *arena, char *text)
{
    static const char mark[] = "\n=== ";
    ChartFiles files = {0};
    for (char *start = strstr(text, mark), *next; start; start = next) {
        *start = '\0';
        char *name = start + strlen(mark);
        char *end = strchrnul(name, '\n');
        next = strstr(end, mark);
        Span content = {end, next ? (size_t)(next - end) : strlen(end)};
        chart_files_add(arena, &files, arena_copy(arena, name, (size_t)(end - name)),
                        value_string(arena, content).string);
    }
    return files;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(Arena) arena = {0};
    SCOPED(Error) err = {0};
    char *text = arena_copy(&arena, data, size);
    ChartFiles files = split_files(&arena, text);
    SCOPED(Render) render = {
        .arena = &arena,
        .chart = chart_load(&arena, &files, &(ChartUsage){0}, &err),
        .config = map_new(&arena),
        .release_name = "demo",
        .namespace = "default",
        .kube_version = DEFAULT_KUBE_VERSION,
        .api_versions = &(TextList){0},
        .track_values = true,
        .detail = MANIFEST_OBJECTS,
        .engine = {.step_limit = 10000, .memory_limit = 32 << 20},
    };
    values_assign(&arena, map_new(&arena), text, ASSIGN_JSON, NULL, &err);
    values_assign(&arena, render.config, text, ASSIGN_TYPED, NULL, &err);
    if (!render.chart || !render_prepare(&render, &err))
        return 0;
    VECTOR_EACH (file, &render.crds)
        manifest_add_stream(&arena, &(Documents){0}, NULL, file->content, &err);
    render_templates(&render, &err);
    return 0;
}
