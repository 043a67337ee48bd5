/* The commands that look at one release: history, diff, tree and logs. */
#include "keelson/operator/on_call.h"
#include "output.h"
#include "plan_text.h"
#include "release_plan.h"
#include "selection.h"

enum {
    CAUSE_LIMIT = 300,
    LINES_LIMIT = 10000,
};

static bool show(const Invocation *call, const Json *result, void (*print)(const Json *result))
{
    if (result)
        (invocation_wants_json(call) ? output_json : print)(result);
    return result != NULL;
}

static void print_history(const Json *revisions)
{
    SCOPED(TextList) cells = {0};
    text_list_split(&cells, "REVISION TIME CHART VERSION STATUS CAUSE", ' ');
    size_t columns = cells.count;
    JSON_EACH (revision, revisions) {
        VECTOR_PUSH(&cells, json_print(json_at(revision, "revision")));
        text_list_add(&cells, json_text(revision, "time"));
        text_list_add(&cells, json_text(revision, "chart", "name"));
        text_list_add(&cells, json_text(revision, "chart", "version"));
        text_list_add(&cells, json_text(revision, "status"));
        VECTOR_PUSH(&cells, text_printable(json_text(revision, "cause"), CAUSE_LIMIT));
    }
    output_table(&cells, columns);
}

bool command_history(Invocation *call, Error *err)
{
    Selection selection = {0};
    const Flag flags[] = {SELECTION_FLAGS(call, &selection), OUTPUT_FLAG(call),
                          CLUSTER_FLAGS(call)};
    Syntax syntax = {
        "keelson history NAME [FLAG...]",
        "Lists a release's revisions, oldest first, each with its result and its cause.\n\n"
        "Example: keelson history web -n shop",
        flags, LENGTH(flags), .max_operands = 1};
    AUTO(Json) resource = selection_begin_one(call, &syntax, &selection, err);
    AUTO(Json) revisions = resource ? on_call_history(call->kube, resource, err) : NULL;
    return show(call, revisions, print_history);
}

static void print_diff(const Json *diff)
{
    if (json_at(diff, "from"))
        output_line(COLOUR_BOLD, "From revision %d to revision %d", (int)json_integer(diff, "from"),
                    (int)json_integer(diff, "to"));
    else
        output_line(COLOUR_BOLD, "From the live objects to revision %d",
                    (int)json_integer(diff, "to"));
    if (json_first(json_at(diff, "objects")))
        plan_print_lines(diff);
    else
        output_line(COLOUR_PLAIN, "No object differs.");
}

/* It is the plan of a drift repair, whatever spec.drift says. */
static Json *compare_live(const Invocation *call, Json *resource, Error *err)
{
    json_set_text(json_at(resource, "spec"), "drift", "Correct");
    AUTO(Json) plan = release_plan_make(call, resource, true, err);
    if (plan && !json_at(plan, "revision"))
        error_set(err, "its latest revision is not as Keelson stored it; name two revisions");
    else if (json_at(plan, "message"))
        error_set(err, "%s", json_text(plan, "message"));
    else if (plan)
        return json_build("{'to': %j, 'objects': %j}", json_at(plan, "revision"),
                          json_at(plan, "objects"));
    return NULL;
}

bool command_diff(Invocation *call, Error *err)
{
    Selection selection = {0};
    const Flag flags[] = {SELECTION_FLAGS(call, &selection), OUTPUT_FLAG(call), OPERATOR_FLAG(call),
                          CLUSTER_FLAGS(call)};
    Syntax syntax = {"keelson diff NAME [FROM [TO]] [FLAG...]",
                     "Compares the objects of two revisions. TO is the deployed one by default.\n"
                     "With neither, it compares the live objects with the latest revision.\n\n"
                     "Example: keelson diff web 6 7 -n shop",
                     flags, LENGTH(flags), .max_operands = 3};
    AUTO(Json) resource = selection_begin_one(call, &syntax, &selection, err);
    int from = 0, to = 0;
    if (!resource || !selection_read_revision(call, 1, &from, err) ||
        !selection_read_revision(call, 2, &to, err))
        return false;
    AUTO(Json) diff = from ? on_call_diff(call->kube, resource, from, to, err)
                           : compare_live(call, resource, err);
    return show(call, diff, print_diff);
}

static void print_tree(const Json *objects)
{
    SCOPED(TextList) cells = {0};
    text_list_split(&cells, "OBJECT NAMESPACE HEALTH MESSAGE", ' ');
    size_t columns = cells.count;
    JSON_EACH (object, objects) {
        VECTOR_PUSH(&cells,
                    text_format("%s/%s%s", json_text(object, "kind"), json_text(object, "name"),
                                json_is_true(object, "hook") ? " (hook)" : ""));
        text_list_add(&cells, json_text(object, "namespace"));
        text_list_add(&cells, json_text(object, "health"));
        text_list_add(&cells, json_text(object, "message"));
        JSON_EACH (pod, json_at(object, "pods")) {
            VECTOR_PUSH(&cells, text_format("  Pod/%s", json_text(pod, "name")));
            text_list_add(&cells, json_text(object, "namespace"));
            text_list_add(&cells, json_text(pod, "health"));
            text_list_add(&cells, json_text(pod, "message"));
        }
    }
    output_table(&cells, columns);
}

bool command_tree(Invocation *call, Error *err)
{
    Selection selection = {0};
    const Flag flags[] = {SELECTION_FLAGS(call, &selection), OUTPUT_FLAG(call),
                          CLUSTER_FLAGS(call)};
    Syntax syntax = {
        "keelson tree NAME [FLAG...]",
        "Shows the objects and hooks of the latest revision, with their health and their pods.\n\n"
        "Example: keelson tree web -n shop",
        flags, LENGTH(flags), .max_operands = 1};
    AUTO(Json) resource = selection_begin_one(call, &syntax, &selection, err);
    AUTO(Json) objects = resource ? on_call_tree(call->kube, resource, err) : NULL;
    return show(call, objects, print_tree);
}

static void print_logs(const Json *containers)
{
    if (!json_first(containers))
        output_line(COLOUR_PLAIN,
                    "No hook has a pod, and no pod is failing. --all-pods prints the others.");
    JSON_EACH (item, containers) {
        output_line(COLOUR_BOLD, "== Pod %s/%s, container %s%s", json_text(item, "namespace"),
                    json_text(item, "pod"), json_text(item, "container"),
                    json_is_true(item, "lastRun") ? ", in its last run" : "");
        if (*json_text(item, "cause"))
            output_line(COLOUR_RED, "%s", json_text(item, "cause"));
        if (json_at(item, "error"))
            output_line(COLOUR_YELLOW, "There is no log: %s", json_text(item, "error"));
        SCOPED(TextList) lines = {0};
        text_list_split(&lines, json_text(item, "log"), '\n');
        VECTOR_EACH (line, &lines)
            output_line(COLOUR_PLAIN, "%s", *line);
    }
}

bool command_logs(Invocation *call, Error *err)
{
    Selection selection = {0};
    LogsRequest request = {0};
    const char *tail = "50";
    const Flag flags[] = {
        {"tail", 0, "LINES", "of each container (default 50)", .text = &tail},
        {"all-pods", 0, NULL, "also of the pods that are well", .enabled = &request.of_all_pods},
        SELECTION_FLAGS(call, &selection),
        OUTPUT_FLAG(call),
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {
        "keelson logs NAME [FLAG...]",
        "Prints the logs of a release's hooks and failing pods, five of each workload at most.\n\n"
        "Example: keelson logs web -n shop --tail 200",
        flags, LENGTH(flags), .max_operands = 1};
    AUTO(Json) resource = selection_begin_one(call, &syntax, &selection, err);
    if (!resource)
        return false;
    char *end = NULL;
    long lines = strtol(tail, &end, 10);
    if (*end || lines < 1 || lines > LINES_LIMIT)
        return error_set(err, "--tail takes a number from 1 to %d, not \"%s\"", LINES_LIMIT, tail);
    request.lines = (int)lines;
    AUTO(Json) containers = on_call_logs(call->kube, resource, &request, err);
    return show(call, containers, print_logs);
}
