#include "keelson/object/readiness_rules.h"
#include "keelson/operator/on_call.h"
#include "survey.h"

enum {
    LOG_LIMIT = 1 << 20,
    PODS_OF_ONE_OWNER = 5,
};

/* One that waits to be started again has left its last words in the run before. */
static bool has_crashed(const Json *status)
{
    return json_at(status, "state", "waiting") && json_at(status, "lastState", "terminated");
}

static Json *read_container(Kube *kube, const Json *pod, const char *name, const Json *status,
                            int lines)
{
    const Json *metadata = json_at(pod, "metadata");
    const Json *waiting = json_at(status, "state", "waiting");
    AUTO(char) cause = pod_cause(pod);
    Json *item = json_build(
        "{'namespace': %s, 'pod': %s, 'container': %s, 'lastRun': %b, 'cause': %s, 'log': ''}",
        json_text(metadata, "namespace"), json_text(metadata, "name"), name, has_crashed(status),
        text_or_empty(cause));
    if (!status || (waiting && !has_crashed(status))) {
        json_set_text(item, "error", "it has not started");
        return item;
    }
    AUTO(char) pod_path =
        kube_path("v1", "pods", json_text(metadata, "namespace"), json_text(metadata, "name"));
    AUTO(char) path = text_format("%s/log?tailLines=%d&limitBytes=%d&previous=%s", pod_path, lines,
                                  LOG_LIMIT, has_crashed(status) ? "true" : "false");
    kube_path_add(&path, "container", name);
    SCOPED(Buffer) text = {0};
    SCOPED(Error) failure = {0};
    if (!kube_get_text(kube, path, &text, LOG_LIMIT + 1, &failure))
        json_set_text(item, "error", failure.message);
    for (size_t i = 0; i < text.length; i++)
        if (!text.data[i])
            text.data[i] = ' ';
    AUTO(char) printable = text_printable(buffer_text(&text), SIZE_MAX);
    json_set_text(item, "log", printable);
    return item;
}

/* An init container that has done its work is of no interest. */
static void add_pod(Kube *kube, const Json *pod, int lines, Json *items)
{
    static const char *const lists[][2] = {{"initContainers", "initContainerStatuses"},
                                           {"containers", "containerStatuses"}};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        JSON_EACH (container, json_at(pod, "spec", lists[i][0])) {
            const char *name = json_text(container, "name");
            const Json *status = json_find(json_at(pod, "status", lists[i][1]), "name", name);
            if (i || !json_text_is(status, "Completed", "state", "terminated", "reason"))
                json_append(items, read_container(kube, pod, name, status, lines));
        }
    }
}

Json *on_call_logs(Kube *kube, const Json *resource, const LogsRequest *request, Error *err)
{
    SCOPED(Reading) reading = {0};
    SCOPED(Survey) survey = {0};
    if (!reading_open(&reading, kube, resource, err) || !survey_take(&reading, &survey, err))
        return NULL;
    AUTO(Json) items = json_array();
    VECTOR_EACH (surveyed, &survey) {
        size_t count = 0;
        if (surveyed->failure.message && readiness_is_watched(surveyed->object.body)) {
            error_move(err, &surveyed->failure);
            return NULL;
        }
        JSON_EACH (pod, surveyed->pods)
            if (request->of_all_pods ||
                ((surveyed->is_hook || !survey_pod_is_well(pod)) && count++ < PODS_OF_ONE_OWNER))
                add_pod(reading.r->target.kube, pod, request->lines, items);
    }
    return reading_hide(&reading, TAKE(items));
}
