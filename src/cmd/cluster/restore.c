#include "invocation.h"
#include "keelson/operator/tools.h"
#include "output.h"

static void report(const char *title, const char *outcome, const char *detail)
{
    output_line(detail ? COLOUR_RED : COLOUR_PLAIN, "%s %s%s%s", title, outcome, detail ? ": " : "",
                detail ? detail : "");
}

static bool list_snapshots(Kube *kube, const RestoreRequest *request, Error *err)
{
    AUTO(Json) snapshots = restore_list(kube, request->namespace, request->name, err);
    if (!snapshots)
        return false;
    bool any_reduced = false;
    JSON_EACH (snapshot, snapshots)
        any_reduced |= json_is_true(snapshot, "reduced");
    SCOPED(TextList) cells = {0};
    text_list_split(&cells, any_reduced ? "SNAPSHOT CRD HOLDS" : "SNAPSHOT CRD", ' ');
    size_t columns = cells.count;
    JSON_EACH (snapshot, snapshots) {
        text_list_add(&cells, json_text(snapshot, "id"));
        text_list_add(&cells, json_text(snapshot, "crd"));
        if (any_reduced)
            text_list_add(&cells, json_is_true(snapshot, "reduced") ? "fields" : "objects");
    }
    output_table(&cells, columns);
    return true;
}

bool command_restore(Invocation *call, Error *err)
{
    RestoreRequest request = {.report = report};
    bool lists = false;
    const Flag flags[] = {
        NAMESPACE_FLAG(call),
        {"snapshot", 0, "ID", "default: the newest", .text = &request.id},
        {"list", 0, NULL, "list the snapshots, and restore nothing", .enabled = &lists},
        {"dry-run", 0, NULL, "say what would be put back, and write nothing",
         .enabled = &request.dry_run},
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {
        "keelson restore NAME [FLAG...]",
        "Puts back the custom resources that the ChartRelease NAME saved before it deleted them,\n"
        "or changed or deleted their CRD. Saved fields win; fields added since then stay.",
        flags,
        LENGTH(flags),
        1,
        1};
    if (!invocation_begin(call, &syntax, err))
        return false;
    ReleasePlace place = {
        .kube = call->kube, .namespace = call->namespace, .name = call->operands.items[0]};
    AUTO(Visit) visit = visit_begin(&place, err);
    if (!visit)
        return false;
    request.namespace = place.namespace;
    request.name = place.name;
    return lists ? list_snapshots(place.kube, &request, err)
                 : restore_run(place.kube, &request, err);
}
