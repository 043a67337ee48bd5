#include <stdio.h>

#include "chart_input.h"
#include "commands.h"
#include "keelson/base/base64.h"
#include "keelson/base/chart_parts.h"
#include "keelson/base/digest.h"
#include "keelson/base/flags.h"
#include "keelson/sandbox/sandbox.h"
#include "names.h"

enum {
    /* Client-side apply keeps a copy of the object in an annotation of at most 262,144 bytes. This
     * much, in base64, leaves 8 KiB of that for names and labels. */
    PART_SIZE = 186 << 10,
    NAME_LIMIT = 253 - (sizeof "-part-100" - 1),
    NAMESPACE_LIMIT = 63,
};

typedef struct {
    const char *name;
    const char *namespace;
    ChartInput *chart;
} Pack;

static void print_head(Buffer *out, const Pack *pack, const char *name)
{
    buffer_printf(out, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: \"%s\"\n", name);
    if (pack->namespace)
        buffer_printf(out, "  namespace: \"%s\"\n", pack->namespace);
}

static void print_bytes(Buffer *out, const Pack *pack, const char *name, const char *key,
                        Span bytes)
{
    print_head(out, pack, name);
    buffer_printf(out, "binaryData:\n  %s: \"", key);
    base64_encode(out, bytes.data, bytes.length);
    buffer_append_text(out, "\"\n");
}

/* The index comes last, so that it names parts that are already applied. */
static void print_parts(Buffer *out, const Pack *pack, Span archive)
{
    SCOPED(Buffer) parts = {0};
    for (size_t start = 0; start < archive.length; start += PART_SIZE) {
        Span part = span_from(archive, start);
        part.length = part.length < PART_SIZE ? part.length : PART_SIZE;
        AUTO(char) name = text_format("%s-part-%zu", pack->name, start / PART_SIZE + 1);
        print_bytes(out, pack, name, CHART_PARTS_DATA_KEY, part);
        Digest digest = digest_of(part.data, part.length);
        buffer_printf(&parts, "%s\n      {\"name\": \"%s\", \"digest\": \"%s\"}", start ? "," : "",
                      name, digest.text);
    }
    Digest digest = digest_of(archive.data, archive.length);
    print_head(out, pack, pack->name);
    buffer_printf(out,
                  "data:\n  %s: |\n    {\"format\": %d, \"digest\": \"%s\", \"parts\": [%s]}\n",
                  CHART_PARTS_INDEX_KEY, CHART_PARTS_FORMAT, digest.text, buffer_text(&parts));
}

static bool pack_confined(void *context, Buffer *out, Error *err)
{
    const Pack *pack = context;
    ChartInput *input = pack->chart;
    const Chart *chart = chart_input_load(input, err);
    if (!chart || !chart_check_installable(chart, err))
        return false;
    if (input->is_directory) {
        archive_write(&input->archive, chart->name, &input->files);
        if (!chart_load_archive(&input->arena, span_of_buffer(&input->archive), err))
            return false;
    }

    Span archive = span_of_buffer(&input->archive);
    if (archive.length <= PART_SIZE)
        print_bytes(out, pack, pack->name, "chart.tgz", archive);
    else
        print_parts(out, pack, archive);
    return true;
}

static bool check_names(const Pack *pack, Error *err)
{
    if (!pack->name)
        return error_set(err, "--name is required; it names the ConfigMap");
    if (!name_is_valid(pack->name, NAME_LIMIT))
        return error_set(err, "--name takes up to %d lower-case letters, digits, dashes and dots",
                         NAME_LIMIT);
    if (pack->namespace &&
        (!name_is_valid(pack->namespace, NAMESPACE_LIMIT) || strchr(pack->namespace, '.')))
        return error_set(err, "--namespace takes up to %d lower-case letters, digits and dashes",
                         NAMESPACE_LIMIT);
    return true;
}

bool command_pack(int argc, char **argv, Error *err)
{
    SCOPED(ChartInput) chart = {0};
    Pack pack = {.chart = &chart};
    const Flag flags[] = {
        {"name", 0, "NAME", "the ConfigMap that a ChartRelease names", .text = &pack.name},
        {"namespace", 'n', "NAMESPACE", "the ConfigMaps' namespace", .text = &pack.namespace},
    };
    const Syntax syntax = {
        .usage = "keelson pack CHART --name NAME [-n NAMESPACE]",
        .summary =
            "Prints the ConfigMaps that hold CHART, a directory or a .tgz, for `kubectl apply`.",
        .flags = flags,
        .flag_count = LENGTH(flags),
        .min_operands = 1,
        .max_operands = 1,
    };
    SCOPED(TextList) operands = {0};
    FlagsResult parsed = flags_parse(&syntax, argc, argv, &operands, err);
    if (parsed != FLAGS_PARSED)
        return parsed == FLAGS_HELP_SHOWN;

    SCOPED(Buffer) out = {0};
    if (!check_names(&pack, err) || !chart_input_read(&chart, operands.items[0], err) ||
        !sandbox_call(pack_confined, &pack, &out, err))
        return false;
    fwrite(out.data, 1, out.length, stdout);
    return true;
}
