#include <stdio.h>
#include <string.h>

#include "invocation.h"
#include "keelson/kube/watch.h"
#include "keelson/loop/task.h"
#include "output.h"
#include "selection.h"
#include "status_retained.h"
#include "status_summary.h"
#include "status_text.h"

typedef struct {
    const Invocation *call;
    Json *shown;     /* by "NAMESPACE/NAME": {"summary", "line"} as last printed */
    TextList listed; /* the keys seen since a list began */
} Watching;

static void show(Watching *watching, const char *key, const Json *summary)
{
    AUTO(char) line = status_line(summary);
    const Json *before = json_at(watching->shown, key);
    if (invocation_wants_json(watching->call) && !json_equal(json_at(before, "summary"), summary))
        output_json(summary);
    if (!invocation_wants_json(watching->call) && !json_text_is(before, line, "line"))
        status_print_change(summary, line);
    json_set(watching->shown, key, json_build("{'summary': %j, 'line': %s}", summary, line));
    if (fflush(stdout) != 0)
        loop_stop();
}

static void show_deletion(Watching *watching, const char *key)
{
    const Json *last = json_at(watching->shown, key, "summary");
    if (!last)
        return;
    AUTO(Json) summary = json_build("{'namespace': %s, 'name': %s}", json_text(last, "namespace"),
                                    json_text(last, "name"));
    status_set_verdict(summary, false, "Deleted", "the ChartRelease is gone");
    show(watching, key, summary);
    json_remove(watching->shown, key);
}

static void show_unlisted(Watching *watching)
{
    SCOPED(TextList) gone = {0};
    JSON_EACH (entry, watching->shown)
        if (!text_list_has(&watching->listed, json_key(entry)))
            text_list_add(&gone, json_key(entry));
    VECTOR_EACH (key, &gone)
        show_deletion(watching, *key);
}

static void on_event(WatchEvent event, const Json *resource, void *argument)
{
    Watching *watching = argument;
    AUTO(char) key = text_format("%s/%s", json_text(resource, "metadata", "namespace"),
                                 json_text(resource, "metadata", "name"));
    if (event == WATCH_CHANGED) {
        AUTO(Json) summary = status_summarize(resource);
        text_list_add_once(&watching->listed, key);
        show(watching, key, summary);
    } else if (event == WATCH_DELETED) {
        show_deletion(watching, key);
    } else if (event == WATCH_LIST_BEGINS) {
        text_list_clear(&watching->listed);
    } else {
        show_unlisted(watching);
    }
}

static void watch(const Invocation *call, const char *path)
{
    Watching watching = {call, .shown = json_object()};
    watcher_run(&(Watcher){call->kube, path, .handle = on_event, .argument = &watching});
    json_free(watching.shown);
    text_list_clear(&watching.listed);
}

static void print(const Invocation *call, const Json *summaries, bool everywhere)
{
    bool is_one = call->operands.count && !everywhere;
    if (invocation_wants_json(call))
        output_json(is_one ? json_first(summaries) : summaries);
    else if (is_one)
        status_print_details(json_first(summaries));
    else
        status_print_table(summaries, everywhere);
}

static bool check(const Json *summaries, Error *err)
{
    size_t count = 0;
    JSON_EACH (summary, summaries)
        count += !status_is_well(summary);
    return !count || error_set(err, "%zu of %zu ChartReleases are not Ready and healthy", count,
                               json_count(summaries));
}

bool command_status(Invocation *call, Error *err)
{
    Selection selection = {0};
    bool watches = false, retained = false, checks = false;
    const Flag flags[] = {
        SELECTION_FLAGS(call, &selection),
        {"watch", 'w', NULL, "print a line for each change, until interrupted",
         .enabled = &watches},
        {"check", 0, NULL, "exit 1 unless all are Ready and healthy", .enabled = &checks},
        {"retained", 0, NULL, "list what uninstalled releases left, and how to delete it",
         .enabled = &retained},
        OUTPUT_FLAG(call),
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {
        "keelson status [NAME] [FLAG...]",
        "Lists ChartReleases, or shows one with its conditions, CRDs and retained objects.\n\n"
        "Example: keelson status -A --check",
        flags, LENGTH(flags), .max_operands = 1};
    if (!invocation_begin(call, &syntax, err))
        return false;
    selection.name = call->operands.count ? call->operands.items[0] : NULL;
    if (retained && (watches || checks || selection.labels))
        return error_set(err, "--retained cannot be combined with --watch, --check or --selector");
    if (watches && checks)
        return error_set(err, "--check cannot be combined with --watch");
    if (retained)
        return status_show_retained(call, selection.name, selection.everywhere, err);

    /* A watch would try again for ever, so this first list tells of missing rights too. */
    AUTO(Json) summaries = selection_list(call, &selection, status_summarize, err);
    AUTO(char) path = selection_path(call, &selection);
    if (!summaries)
        return false;
    if (watches)
        watch(call, path);
    else if ((selection.name || checks) && !json_count(summaries))
        return selection_fail_for_none(call, &selection, err);
    else
        print(call, summaries, selection.everywhere);
    return !checks || check(summaries, err);
}
