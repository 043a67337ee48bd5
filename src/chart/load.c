#include "fields.h"
#include "keelson/base/arena_vector.h"
#include "keelson/chart/chart.h"
#include "keelson/chart/values.h"
#include "keelson/value/registry.h"
#include "metadata.h"

typedef struct {
    Arena *arena;
    ChartUsage *usage;
    int depth;
} Loader;

static Chart *load(Loader loader, const ChartFiles *files, Error *err);

static bool read_chart_yaml(Arena *arena, Chart *chart, const ChartFiles *files, Error *err)
{
    VECTOR_EACH (file, files) {
        if (!text_equal(file->name, "Chart.yaml"))
            continue;
        if (!chart->metadata)
            chart->metadata = map_new(arena);
        if (!metadata_read(arena, chart->metadata, file->content, err))
            return error_wrap(err, "Chart.yaml");
    }
    if (!chart->metadata)
        return error_set_kind(err, ERROR_INVALID, "the chart has no Chart.yaml");
    if (!*field_text(chart->metadata, "apiVersion"))
        map_put(chart->metadata, "apiVersion", value_text(arena, "v1"));
    return true;
}

/* Gives a file outside charts/ its role. */
static bool place_file(Arena *arena, Chart *chart, ChartFile file, Error *err)
{
    if (text_starts_with(file.name, "templates/")) {
        ARENA_PUSH(arena, &chart->templates, file);
        return true;
    }
    if (text_equal(file.name, "values.schema.json")) {
        chart->schema = file.content;
        return true;
    }
    if (text_equal(file.name, "values.yaml")) {
        chart->values = map_new(arena);
        return values_merge_file(arena, chart->values, file.content, err);
    }
    if (text_equal(file.name, "Chart.lock"))
        return metadata_check_lock(file.content, err);

    bool is_list = text_equal(file.name, "requirements.yaml");
    bool is_lock = text_equal(file.name, "requirements.lock");
    if ((is_list && !metadata_read(arena, chart->metadata, file.content, err)) ||
        (is_lock && !metadata_check_lock(file.content, err)))
        return false;
    bool is_visible = is_list || is_lock
                          ? text_equal(field_text(chart->metadata, "apiVersion"), "v1")
                          : !text_equal(file.name, "Chart.yaml");
    if (is_visible)
        ARENA_PUSH(arena, &chart->files, file);
    return true;
}

/* One entry of charts/: an archive, or a directory and its files. */
typedef struct {
    Span archive;
    ChartFiles files;
} Packed;

/* `entries` is a registry with a Packed for each name in charts/. */
static void add_to_subchart(Arena *arena, Map *entries, const char *path, Span content)
{
    Span entry = {path, strcspn(path, "/")};
    if (*path == '_' || *path == '.')
        return;
    Packed *packed = registry_find(entries, entry);
    if (!packed) {
        packed = arena_new(arena, sizeof *packed);
        registry_set(entries, value_string(arena, entry).string, packed);
    }
    if (path[entry.length])
        ARENA_PUSH(arena, &packed->files, (ChartFile){path + entry.length + 1, content});
    else if (text_ends_with(path, ".tgz"))
        packed->archive = content;
}

static Chart *load_subchart(Loader loader, Packed packed, Error *err)
{
    if (++loader.depth > CHART_DEPTH_LIMIT) {
        error_set_kind(err, ERROR_LIMIT, "subcharts nest deeper than the limit of %d",
                       CHART_DEPTH_LIMIT);
        return NULL;
    }
    if (packed.archive.data &&
        !archive_read(loader.arena, packed.archive, loader.usage, &packed.files, err))
        return NULL;
    return load(loader, &packed.files, err);
}

static bool fill_chart(Loader loader, Chart *chart, const ChartFiles *files, Error *err)
{
    Arena *arena = loader.arena;
    Map *entries = map_new(arena);
    if (!read_chart_yaml(arena, chart, files, err))
        return false;
    VECTOR_EACH (file, files) {
        if (text_starts_with(file->name, "charts/") && !text_ends_with(file->name, ".prov"))
            add_to_subchart(arena, entries, file->name + strlen("charts/"), file->content);
        else if (!place_file(arena, chart, *file, err))
            return error_wrap(err, "%s", file->name);
    }
    if (!metadata_check(chart->metadata, err))
        return error_wrap(err, "Chart.yaml");
    chart->name = field_text(chart->metadata, "name");

    MAP_EACH (entry, entries) {
        const Packed *packed = registry_thing(&entry->value);
        if (!packed->archive.data && text_ends_with(entry->key.data, ".tgz"))
            return error_set_kind(err, ERROR_INVALID, "charts/%s is a directory, not an archive",
                                  entry->key.data);
        Chart *subchart = load_subchart(loader, *packed, err);
        if (!subchart)
            return error_wrap(err, "charts/%s", entry->key.data);
        ARENA_PUSH(arena, &chart->subcharts, subchart);
    }
    return true;
}

static Chart *load(Loader loader, const ChartFiles *files, Error *err)
{
    Chart *chart = arena_new(loader.arena, sizeof *chart);
    chart->values = map_new(loader.arena);
    return fill_chart(loader, chart, files, err) ? chart : NULL;
}

Chart *chart_load(Arena *arena, const ChartFiles *files, ChartUsage *usage, Error *err)
{
    Chart *chart = load((Loader){.arena = arena, .usage = usage}, files, err);
    if (!chart)
        return NULL;
    const char *api_version = field_text(chart->metadata, "apiVersion");
    if (text_equal(api_version, "v1") || text_equal(api_version, "v2"))
        return chart;
    error_set_kind(err, ERROR_INVALID, "Chart.yaml: apiVersion must be v1 or v2, not \"%s\"",
                   api_version);
    return NULL;
}

Chart *chart_load_archive(Arena *arena, Span archive, Error *err)
{
    ChartUsage usage = {0};
    ChartFiles files = {0};
    if (!archive_read(arena, archive, &usage, &files, err))
        return NULL;
    return chart_load(arena, &files, &usage, err);
}

bool chart_is_library(const Chart *chart)
{
    return text_equal(field_text(chart->metadata, "type"), "library");
}

const Chart *chart_find_subchart(const Chart *chart, const char *name)
{
    VECTOR_EACH (subchart, &chart->subcharts)
        if (text_equal((*subchart)->name, name))
            return *subchart;
    return NULL;
}

bool chart_check_installable(const Chart *chart, Error *err)
{
    if (chart_is_library(chart))
        return error_set_kind(err, ERROR_INVALID,
                              "%s is a library chart, which only other charts can use",
                              chart->name);
    List dependencies = field_list(chart->metadata, "dependencies");
    for (size_t i = 0; i < dependencies.count; i++) {
        const char *name = field_text(dependencies.items[i].map, "name");
        if (!chart_find_subchart(chart, name))
            return error_set_kind(err, ERROR_INVALID,
                                  "the dependency \"%s\" is missing from charts/; `helm dependency "
                                  "build` fetches it",
                                  name);
    }
    return true;
}
