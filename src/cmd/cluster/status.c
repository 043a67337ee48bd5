#include <stdio.h>
#include <string.h>

#include "invocation.h"
#include "keelson/kube/list.h"
#include "keelson/kube/watch.h"
#include "keelson/loop/task.h"
#include "output.h"
#include "status_retained.h"
#include "status_text.h"

typedef struct {
    const Invocation *call;
    Json *shown;     /* by "NAMESPACE/NAME": {"summary", "line"} as last printed */
    TextList listed; /* the keys seen since a list began */
} Watching;

static char *describe_source(const Json *chart)
{
    const char *url = json_text(chart, "repository", "url");
    const Json *flux = json_at(chart, "sourceRef");
    const char *namespace = json_text(flux, "namespace");
    /* A query may be a login. */
    if (*url)
        return text_format("%.*s", (int)strcspn(url, "?"), url);
    if (flux)
        return text_format("%s %s%s%s", json_text(flux, "kind"), namespace, *namespace ? "/" : "",
                           json_text(flux, "name"));
    return text_format("ConfigMap %s", json_text(chart, "configMap", "name"));
}

static void set_verdict(Json *summary, bool ready, const char *reason, const char *message)
{
    json_set(summary, "ready", json_boolean(ready));
    json_set_text(summary, "reason", reason);
    json_set_text(summary, "message", message);
}

/* Ready says nothing about a spec that the operator has not looked at. */
static void judge(Json *summary, const Json *resource)
{
    const Json *conditions = json_at(resource, "status", "conditions");
    const Json *ready = json_find(conditions, "type", "Ready");
    const Json *reconciling = json_find(conditions, "type", "Reconciling");
    bool is_current = json_equal(json_at(ready, "observedGeneration"),
                                 json_at(resource, "metadata", "generation"));
    bool is_deleting = json_at(resource, "metadata", "deletionTimestamp") != NULL;
    if (!is_deleting && json_is_true(resource, "spec", "suspend"))
        set_verdict(summary, false, "Suspended", "spec.suspend is set");
    else if (is_deleting && !is_current)
        set_verdict(summary, false, "Deleting", "waiting for the operator to uninstall it");
    else if (!is_current)
        set_verdict(summary, false, "Pending", "the operator has not acted on this spec yet");
    else
        set_verdict(summary, json_text_is(ready, "True", "status"), json_text(ready, "reason"),
                    json_text(reconciling ? reconciling : ready, "message"));
}

static Json *summarize(const Json *resource)
{
    static const char *const from_status[] = {"chart", "revision", "conditions",
                                              "crds",  "retained", "route"};
    AUTO(char) source = describe_source(json_at(resource, "spec", "chart"));
    Json *summary = json_build("{'namespace': %s, 'name': %s, 'source': %s}",
                               json_text(resource, "metadata", "namespace"),
                               json_text(resource, "metadata", "name"), source);
    judge(summary, resource);
    for (size_t i = 0; i < LENGTH(from_status); i++)
        json_set(summary, from_status[i], json_copy(json_at(resource, "status", from_status[i])));
    return summary;
}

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
    set_verdict(summary, false, "Deleted", "the ChartRelease is gone");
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
        AUTO(Json) summary = summarize(resource);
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

static Json *list_summaries(Kube *kube, const char *path, Error *err)
{
    AUTO(Json) summaries = json_array();
    SCOPED(KubeList) list = {.kube = kube, .path = path};
    for (Json *resource; (resource = kube_list_next(&list));)
        json_append(summaries, summarize(resource));
    if (kube_list_finish(&list, err))
        return TAKE(summaries);
    if (err->kind == ERROR_NOT_FOUND)
        error_set(err, "the cluster has no ChartRelease CRD, so Keelson is not installed there");
    return NULL;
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

bool command_status(Invocation *call, Error *err)
{
    bool everywhere = false;
    bool watches = false;
    bool retained = false;
    const Flag flags[] = {
        NAMESPACE_FLAG(call),
        ALL_NAMESPACES_FLAG(&everywhere),
        {"watch", 'w', NULL, "print a line for each change, until interrupted",
         .enabled = &watches},
        {"retained", 0, NULL, "list what uninstalled releases left, and how to delete it",
         .enabled = &retained},
        OUTPUT_FLAG(call),
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {
        "keelson status [NAME] [FLAG...]",
        "Lists ChartReleases, or shows one with its conditions, CRDs and retained objects.",
        flags,
        LENGTH(flags),
        0,
        1};
    if (!invocation_begin(call, &syntax, err))
        return false;
    const char *name = call->operands.count ? call->operands.items[0] : NULL;
    if (retained && watches)
        return error_set(err, "--retained cannot be combined with --watch");
    if (retained)
        return status_show_retained(call, name, everywhere, err);
    AUTO(char) path = invocation_releases_path(everywhere ? NULL : call->namespace);
    AUTO(char) selector = name ? text_format("metadata.name=%s", name) : NULL;
    if (selector)
        kube_path_add(&path, "fieldSelector", selector);

    /* A watch would try again for ever, so this first list tells of missing rights too. */
    AUTO(Json) summaries = list_summaries(call->kube, path, err);
    if (!summaries)
        return false;
    if (watches)
        watch(call, path);
    else if (name && !json_count(summaries))
        return error_set(err, "there is no ChartRelease %s in %s%s", name,
                         everywhere ? "any namespace" : "namespace ",
                         everywhere ? "" : call->namespace);
    else
        print(call, summaries, everywhere);
    return true;
}
