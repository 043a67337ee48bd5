#include <string.h>
#include <sys/stat.h>

#include "invocation.h"
#include "keelson/base/chart_parts.h"
#include "keelson/base/file.h"
#include "keelson/loop/child.h"
#include "keelson/object/ref.h"
#include "keelson/operator/import.h"
#include "keelson/operator/tools.h"
#include "object_files.h"
#include "output.h"
#include "plan_text.h"

#define PACKED_NAME "keelson-plan-chart"

enum {
    EXIT_CHANGES = 2,
    EXIT_REFUSED = 3,
};

/* A folder is packed as `keelson pack` does it, so that the digest is the one the operator sees. */
static bool pack_folder(const char *folder, Json *objects, Error *err)
{
    AUTO(char) program = file_beside_program("keelson", err);
    char *arguments[] = {program, "pack", "--name", PACKED_NAME, "--", (char *)folder, NULL};
    AUTO(Child) child =
        program ? child_start(&(ChildCommand){arguments, NULL, true, MINUTES(2)}, err) : NULL;
    SCOPED(Buffer) yaml = {0};
    if (!child || !child_read(child, &yaml, OBJECT_FILE_LIMIT, err) ||
        !child_await_exit(child, err))
        return false;
    ChildExit exit = child_exit(child);
    return exit.status || exit.signal ? error_set(err, "%s could not be packed", folder)
                                      : object_files_parse(&yaml, objects, err);
}

static bool load_chart(const char *path, Json *objects, Buffer *archive, PlanRequest *request,
                       Error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        request->chart_configmap = PACKED_NAME;
        return pack_folder(path, objects, err);
    }
    request->archive = archive;
    return file_read(archive, path, CHART_ARCHIVE_LIMIT, err);
}

static void print_json(Json *plans)
{
    JSON_EACH (plan, plans)
        output_json(plan);
}

typedef struct {
    const char *name;
    void (*print)(Json *plans);
} Format;

static const Format *find_format(const char *name, Error *err)
{
    static const Format formats[] = {
        {"text", plan_print_text}, {"json", print_json}, {"markdown", plan_print_markdown}};
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (text_equal(name, formats[i].name))
            return &formats[i];
    error_set(err, "--output takes text, json or markdown, not \"%s\"", name);
    return NULL;
}

/* Returns how many there are. */
static size_t give_releases_a_namespace(Json *objects, const char *namespace)
{
    size_t count = 0;
    JSON_EACH (object, objects) {
        if (!object_is(object, "keelson.dev", "ChartRelease"))
            continue;
        if (!*json_text(object, "metadata", "namespace"))
            json_set_text(json_ensure(object, "metadata"), "namespace", namespace);
        count++;
    }
    return count;
}

static Json *name_releases(const TextList *names, const char *namespace)
{
    Json *releases = json_array();
    VECTOR_EACH (name, names) {
        const char *slash = strchr(*name, '/');
        AUTO(char) own = slash ? text_format("%.*s", (int)(slash - *name), *name) : NULL;
        json_append(releases, json_build("{'metadata': {'namespace': %s, 'name': %s}}",
                                         own ? own : namespace, slash ? slash + 1 : *name));
    }
    return releases;
}

/* An error outranks a refusal, and a refusal changes. */
static bool conclude(Invocation *call, const Json *plans, Error *err)
{
    SCOPED(TextList) errors = {0};
    JSON_EACH (plan, plans) {
        if (json_text_is(plan, "error", "result"))
            VECTOR_PUSH(&errors, text_format("ChartRelease %s: %s", json_text(plan, "release"),
                                             json_text(plan, "message")));
        else if (json_text_is(plan, "refused", "result"))
            call->exit_status = EXIT_REFUSED;
        else if (json_text_is(plan, "changes", "result") && !call->exit_status)
            call->exit_status = EXIT_CHANGES;
    }
    AUTO(char) message = text_list_join(&errors, "\n");
    return !errors.count || error_set(err, "%s", message);
}

bool command_plan(Invocation *call, Error *err)
{
    SCOPED(TextList) files = {0};
    SCOPED(TextList) deletions = {0};
    const char *chart = NULL;
    const char *output = "text";
    PlanRequest request = {.operator_namespace = "keelson-system"};
    const Flag flags[] = {
        {"filename", 'f', "FILE",
         "a file or folder of ChartReleases, and of the objects that are applied with them",
         .list = &files},
        {"delete", 0, "[NAMESPACE/]NAME", "a ChartRelease that the change deletes",
         .list = &deletions},
        {"chart", 0, "PATH", "a chart folder or archive to use in place of spec.chart",
         .text = &chart},
        {"operator-namespace", 0, "NAMESPACE",
         "where the operator's Lease is (default keelson-system)",
         .text = &request.operator_namespace},
        {"output", 'o', "FORMAT", "text (default), json or markdown", .text = &output},
        NAMESPACE_FLAG(call),
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {
        .usage = "keelson plan [-f FILE]... [--delete NAME]... [FLAG...]",
        .summary = "Shows what the operator would do with a change, and writes nothing.\nExits 0 "
                   "for no change, 2 for changes, 3 for a refusal and 1 for an error.",
        .flags = flags,
        .flag_count = LENGTH(flags),
    };
    if (!invocation_parse(call, &syntax, err))
        return false;
    const Format *format = find_format(output, err);
    if (!format || !invocation_connect(call, err))
        return false;

    AUTO(Json) objects = json_array();
    SCOPED(Buffer) archive = {0};
    if (!object_files_read(&files, objects, err))
        return false;
    if (chart && !load_chart(chart, objects, &archive, &request, err))
        return false;
    if (!give_releases_a_namespace(objects, call->namespace) && !deletions.count)
        return error_set(err, "no ChartRelease was given; name a file that holds one with -f");
    AUTO(Json) deleted = name_releases(&deletions, call->namespace);
    request.given = objects;
    request.deleted = deleted;
    request.namespace = call->namespace;
    AUTO(Json) plans = plan_change(call->kube, &request, err);
    if (!plans)
        return false;
    format->print(plans);
    return conclude(call, plans, err);
}
