#include "status_text.h"

#include "keelson/base/clock.h"
#include "output.h"
#include "status_summary.h"

enum {
    TABLE_MESSAGE_LIMIT = 100,
    CELL_LIMIT = 500, /* a longer one must not push the command off its line */
};

/* A table of them ends with an empty one. */
typedef struct {
    const char *heading;
    const char *const *path;
    size_t limit; /* 0 for none */
} Column;

static const Column release_columns[] = {
    {"NAMESPACE", JSON_PATH("namespace"), 0},
    {"NAME", JSON_PATH("name"), 0},
    {"CHART", JSON_PATH("chart", "name"), 0},
    {"VERSION", JSON_PATH("chart", "version"), 0},
    {"REVISION", JSON_PATH("revision"), 0},
    {"READY", JSON_PATH("ready"), 0},
    {"HEALTHY", JSON_PATH("healthy"), 0},
    {"REASON", JSON_PATH("reason"), 0},
    {"MESSAGE", JSON_PATH("message"), TABLE_MESSAGE_LIMIT},
    {0},
};

static const Column condition_columns[] = {
    {"CONDITION", JSON_PATH("type"), 0},
    {"STATUS", JSON_PATH("status"), 0},
    {"REASON", JSON_PATH("reason"), 0},
    {"SINCE", JSON_PATH("lastTransitionTime"), 0},
    {"MESSAGE", JSON_PATH("message"), TABLE_MESSAGE_LIMIT},
    {0},
};

static const Column crd_columns[] = {
    {"CRD", JSON_PATH("name"), 0},
    {"ACTION", JSON_PATH("action"), 0},
    {"VERSION", JSON_PATH("bundleVersion"), 0},
    {"OWNER", JSON_PATH("owner"), 0},
    {0},
};

static const Column finding_columns[] = {
    {"FINDING", JSON_PATH("check"), 0},
    {"OBJECTS", JSON_PATH("objectCount"), 0},
    {"MESSAGE", JSON_PATH("message"), 0},
    {0},
};

static const Column retained_columns[] = {
    {"RELEASE", JSON_PATH("release"), 0},     {"RETAINED", JSON_PATH("kind"), 0},
    {"NAMESPACE", JSON_PATH("namespace"), 0}, {"NAME", JSON_PATH("name"), 0},
    {"REASON", JSON_PATH("reason"), 0},       {0},
};

static const Column leftover_columns[] = {
    {"RELEASE", JSON_PATH("release"), CELL_LIMIT},
    {"KIND", JSON_PATH("kind"), 0},
    {"NAMESPACE", JSON_PATH("namespace"), 0},
    {"NAME", JSON_PATH("name"), CELL_LIMIT},
    {"REASON", JSON_PATH("reason"), CELL_LIMIT},
    {"DELETE WITH", JSON_PATH("command"), 0},
    {0},
};

static const Column facts[] = {
    {"Chart", JSON_PATH("chart", "name"), 0},
    {"Version", JSON_PATH("chart", "version"), 0},
    {"Attempted", JSON_PATH("attemptedVersion"), 0},
    {"Pending", JSON_PATH("pending", "summary"), 0},
    {"Not before", JSON_PATH("pending", "notBefore"), 0},
    {"Digest", JSON_PATH("chart", "digest"), 0},
    {"Source", JSON_PATH("source"), 0},
    {"Cluster", JSON_PATH("cluster", "server"), 0},
    {"Revision", JSON_PATH("revision"), 0},
    {"Refused plan", JSON_PATH("crds", "plan"), 0},
    {"Migrating", JSON_PATH("crds", "migration", "crd"), 0},
    {0},
};

static char *cell_of(const Json *row, const Column *column)
{
    const Json *value = json_at_path(row, column->path);
    if (json_type(value) == JSON_NUMBER || json_type(value) == JSON_BOOLEAN)
        return json_print(value);
    return text_printable(json_as_text(value), column->limit ? column->limit : SIZE_MAX);
}

static void print_rows(const Json *rows, const Column *columns)
{
    SCOPED(TextList) cells = {0};
    for (const Column *column = columns; column->heading; column++)
        text_list_add(&cells, column->heading);
    size_t width = cells.count;
    JSON_EACH (row, rows)
        for (size_t i = 0; i < width; i++)
            VECTOR_PUSH(&cells, cell_of(row, &columns[i]));
    output_table(&cells, width);
}

static void print_section(const Json *rows, const Column *columns)
{
    if (!json_count(rows))
        return;
    output_line(COLOUR_PLAIN, "%s", "");
    print_rows(rows, columns);
}

/* Appends a copy of `row`, with the release's namespace and name in one cell. */
static void add_with_release(Json *rows, const Json *row, const Json *release)
{
    const char *namespace = json_text(release, "namespace");
    AUTO(char) title =
        text_format("%s%s%s", namespace, *namespace ? "/" : "", json_text(release, "name"));
    Json *copy = json_copy(row);
    json_set_text(copy, "release", title);
    json_append(rows, copy);
}

static Json *make_row(const Json *summary)
{
    Json *row = json_copy(summary);
    AUTO(char) versions = text_format("%s->%s", json_text(summary, "chart", "version"),
                                      json_text(summary, "attemptedVersion"));
    if (json_at(summary, "attemptedVersion"))
        json_set_text(json_ensure(row, "chart"), "version", versions);
    if (json_is_true(summary, "ready") && status_health_trouble(summary))
        json_set_text(row, "message", status_health_trouble(summary));
    return row;
}

void status_print_table(const Json *summaries, bool with_namespace)
{
    AUTO(Json) rows = json_array();
    JSON_EACH (summary, summaries)
        json_append(rows, make_row(summary));
    print_rows(rows, release_columns + !with_namespace);
    AUTO(Json) retained = json_array();
    JSON_EACH (summary, summaries)
        JSON_EACH (item, json_at(summary, "retained"))
            add_with_release(retained, item, summary);
    print_section(retained, retained_columns);
}

void status_print_leftovers(const Json *rows)
{
    AUTO(Json) shown = json_array();
    JSON_EACH (row, rows)
        add_with_release(shown, row, json_at(row, "release"));
    print_rows(shown, leftover_columns);
}

static Colour colour_of(const Json *summary)
{
    if (status_health_trouble(summary))
        return COLOUR_RED;
    if (json_is_true(summary, "ready"))
        return COLOUR_GREEN;
    return json_find(json_at(summary, "conditions"), "type", "Stalled") ? COLOUR_RED
                                                                        : COLOUR_YELLOW;
}

char *status_line(const Json *summary)
{
    const Json *migration = json_at(summary, "crds", "migration");
    Buffer line = {0};
    buffer_printf(&line, "%s/%s %s: %s", json_text(summary, "namespace"),
                  json_text(summary, "name"), json_text(summary, "reason"),
                  json_text(summary, "message"));
    if (status_health_trouble(summary))
        buffer_printf(&line, ". It is not healthy: %s", status_health_trouble(summary));
    if (migration)
        buffer_printf(&line, " (%lld of %lld objects of %s migrated)",
                      (long long)json_integer(migration, "migrated"),
                      (long long)json_integer(migration, "total"), json_text(migration, "crd"));
    return buffer_take(&line);
}

void status_print_change(const Json *summary, const char *line)
{
    output_line(colour_of(summary), "%s %s", clock_timestamp().text, line);
}

static void print_route(const Json *steps)
{
    SCOPED(Buffer) route = {0};
    JSON_EACH (step, steps)
        buffer_printf(&route, "%s%s", route.length ? " -> " : "", json_as_text(step));
    if (route.length)
        output_line(COLOUR_PLAIN, "  %-14s%s", "Route", route.data);
}

void status_print_details(const Json *summary)
{
    AUTO(char) line = status_line(summary);
    output_line(colour_of(summary), "%s", line);
    for (const Column *fact = facts; fact->heading; fact++) {
        AUTO(char) value = cell_of(summary, fact);
        if (*value)
            output_line(COLOUR_PLAIN, "  %-14s%s", fact->heading, value);
    }
    print_route(json_at(summary, "route", "next"));
    print_section(json_at(summary, "conditions"), condition_columns);
    print_section(json_at(summary, "crds", "items"), crd_columns);
    print_section(json_at(summary, "crds", "findings"), finding_columns);
    print_section(json_at(summary, "retained"), retained_columns + 1);
}
