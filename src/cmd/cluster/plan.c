#include <sys/stat.h>

#include "invocation.h"
#include "keelson/base/chart_parts.h"
#include "keelson/base/file.h"
#include "keelson/loop/child.h"
#include "keelson/operator/tools.h"
#include "keelson/release/manifest.h"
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

static bool load_chart(const char *path, Json *objects, Buffer *archive, PreviewRequest *request,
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

static bool plan_release(Invocation *call, Json *resource, PreviewRequest request, Error *err)
{
    if (!*json_text(resource, "metadata", "name"))
        return error_set(err, "a ChartRelease has no metadata.name");
    if (!*json_text(resource, "metadata", "namespace"))
        json_set_text(json_at(resource, "metadata"), "namespace", call->namespace);
    request.resource = resource;
    AUTO(Json) plan = preview_release(call->kube, &request, err);
    if (!plan)
        return error_wrap(err, "ChartRelease %s", json_text(resource, "metadata", "name"));
    (invocation_wants_json(call) ? output_json : plan_print)(plan);
    int status = json_text_is(plan, "refused", "result")   ? EXIT_REFUSED
                 : json_text_is(plan, "changes", "result") ? EXIT_CHANGES
                                                           : 0;
    if (status > call->exit_status)
        call->exit_status = status;
    return true;
}

bool command_plan(Invocation *call, Error *err)
{
    SCOPED(TextList) files = {0};
    const char *chart = NULL;
    const Flag flags[] = {
        {"filename", 'f', "FILE",
         "ChartReleases, and any ConfigMaps and Secrets to use in place of the cluster's",
         .list = &files},
        {"chart", 0, "PATH", "a chart folder or archive to use in place of spec.chart",
         .text = &chart},
        OUTPUT_FLAG(call),
        NAMESPACE_FLAG(call),
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {"keelson plan -f RELEASE.yaml [FLAG...]",
                     "Shows what a reconcile would do, and writes nothing.\nExits 0 for no change, "
                     "2 for changes, 3 for a refusal and 1 for an error.",
                     flags,
                     LENGTH(flags),
                     0,
                     0};
    if (!invocation_begin(call, &syntax, err))
        return false;

    AUTO(Json) objects = json_array();
    if (!object_files_read(&files, objects, err))
        return false;
    SCOPED(Buffer) archive = {0};
    PreviewRequest request = {.given = objects};
    if (chart && !load_chart(chart, objects, &archive, &request, err))
        return false;

    size_t planned = 0;
    JSON_EACH (object, objects) {
        if (!object_is(object, "keelson.dev", "ChartRelease"))
            continue;
        if (planned++ && !invocation_wants_json(call))
            output_line(COLOUR_PLAIN, "%s", "");
        if (!plan_release(call, object, request, err))
            return false;
    }
    return planned ||
           error_set(err, "no ChartRelease was given; name a file that holds one with -f");
}
