#include <unistd.h>

#include "invocation.h"
#include "keelson/base/file.h"
#include "keelson/crd/definition.h"
#include "keelson/operator/tools.h"
#include "object_files.h"
#include "output.h"
#include "plan_text.h"

typedef VECTOR(Buffer) ValuesFiles;

static void values_files_clear(ValuesFiles *files)
{
    VECTOR_EACH (file, files)
        buffer_clear(file);
    free(files->items);
}
DEFINE_SCOPED(ValuesFiles, values_files_clear)

static bool is_chart(const char *path)
{
    AUTO(char) marker = text_format("%s/Chart.yaml", path);
    SCOPED(Buffer) content = {0};
    bool is_archive = !text_equal(path, "-") && !files_has_manifest_name(path) &&
                      file_read(&content, path, MANIFEST_FILE_LIMIT, NULL) &&
                      text_starts_with(buffer_text(&content), "\x1f\x8b");
    return is_archive || access(marker, F_OK) == 0;
}

static Json *read_files(char *path, Error *err)
{
    static const char *const kinds[] = {CRD_KIND, NULL};
    AUTO(Json) files = object_files_load(&(TextList){.items = &path, .count = 1}, kinds, err);
    AUTO(Json) crds = files ? json_array() : NULL;
    JSON_EACH (file, files) {
        if (json_at(file, "error")) {
            error_set(err, "%s: %s", json_text(file, "path"), json_text(file, "error"));
            return NULL;
        }
        JSON_EACH (object, json_at(file, "objects"))
            if (crd_is_one(object))
                json_append(crds, json_copy(object));
    }
    return TAKE(crds);
}

static Json *read_crds(char *path, const ValuesFiles *values, Error *err)
{
    SCOPED(Buffer) archive = {0};
    if (!is_chart(path))
        return read_files(path, err);
    Json *crds = chart_file_read(path, &archive, err)
                     ? crds_of_chart(&archive, values->items, values->count, err)
                     : NULL;
    if (!crds)
        error_wrap(err, "%s", path);
    return crds;
}

/* Marks each change that could harm an object. */
static int judge(Json *items)
{
    int status = 0;
    JSON_EACH (item, items) {
        bool may_harm = json_text_is(item, "Dropped", "action");
        JSON_EACH (change, json_at(item, "changes")) {
            json_set(change, "mayHarm", json_boolean(plan_change_may_harm(change)));
            may_harm |= plan_change_may_harm(change);
        }
        if (may_harm)
            status = EXIT_REFUSED;
        else if (!status && !json_text_is(item, "Unchanged", "action"))
            status = EXIT_CHANGES;
    }
    return status;
}

static void print_text(const Json *items, int status)
{
    AUTO(Json) plan = json_build("{'crds': {'items': %j}}", items);
    plan_print_lines(plan);
    output_line(COLOUR_PLAIN, "%s", "");
    if (status == EXIT_REFUSED)
        output_line(COLOUR_RED, "These changes could harm objects. `keelson plan` checks yours.");
    else if (status)
        output_line(COLOUR_BOLD, "These changes harm no object.");
    else
        output_line(COLOUR_BOLD, json_first(items) ? "No changes." : "Neither has a CRD.");
}

bool command_crds_diff(Invocation *call, Error *err)
{
    SCOPED(TextList) paths = {0};
    const Flag flags[] = {
        {"values", 'f', "FILE", "values for both charts, such as those that turn their CRDs on",
         .list = &paths},
        OUTPUT_FLAG(call),
    };
    Syntax syntax = {
        .usage = "keelson crds diff OLD NEW [FLAG...]",
        .summary = "Compares the CRDs of two charts, or of two files or folders of CRDs, with no "
                   "cluster.\nExits 0 for no change, 2 for changes, and 3 if one could harm an "
                   "object.\n\nExample: keelson crds diff operator-1.4.0.tgz operator-1.5.0.tgz",
        .flags = flags,
        .flag_count = LENGTH(flags),
        .min_operands = 3,
        .max_operands = 3,
    };
    if (!invocation_parse(call, &syntax, err))
        return false;
    SCOPED(ValuesFiles) values = {0};
    VECTOR_EACH (path, &paths) {
        VECTOR_PUSH(&values, (Buffer){0});
        if (!file_read(&values.items[values.count - 1], *path, MANIFEST_FILE_LIMIT, err))
            return false;
    }
    AUTO(Json) before = read_crds(call->operands.items[1], &values, err);
    AUTO(Json) after = before ? read_crds(call->operands.items[2], &values, err) : NULL;
    if (!after)
        return false;
    AUTO(Json) items = crds_compare(before, after);
    call->exit_status = judge(items);
    if (invocation_wants_json(call))
        output_json(items);
    else
        print_text(items, call->exit_status);
    return true;
}
