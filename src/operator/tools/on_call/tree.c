#include "keelson/cluster/diagnosis.h"
#include "keelson/cluster/readiness.h"
#include "keelson/operator/on_call.h"
#include "survey.h"

static Json *describe_pod(Kube *kube, const Json *pod)
{
    AUTO(Json) whole = json_copy(pod);
    json_set_text(whole, "apiVersion", "v1");
    json_set_text(whole, "kind", "Pod");
    const char *phase = json_text(pod, "status", "phase");
    bool is_well = survey_pod_is_well(pod);
    AUTO(char) cause = is_well ? NULL : diagnosis_find_cause(kube, whole);
    int restarts = 0;
    JSON_EACH (container, json_at(pod, "status", "containerStatuses"))
        restarts += (int)json_integer(container, "restartCount");
    return json_build("{'name': %s, 'health': %s, 'phase': %s, 'restarts': %d, 'message': %s}",
                      json_text(pod, "metadata", "name"),
                      is_well                       ? "Ready"
                      : text_equal(phase, "Failed") ? "Failed"
                                                    : "NotReady",
                      phase, restarts, text_or_empty(cause));
}

static const char *judge(const Target *target, const SurveyedObject *surveyed, Buffer *cause)
{
    static const char *const words[] = {[READINESS_READY] = "Ready",
                                        [READINESS_PROGRESSING] = "NotReady",
                                        [READINESS_FAILED] = "Failed"};
    SCOPED(Error) failure = {0};
    Readiness readiness = READINESS_READY;
    if (!surveyed->live)
        return surveyed->failure.message ? "Unknown" : "Missing";
    if (surveyed->is_hook) {
        readiness = readiness_of_hook(surveyed->live, cause);
    } else if (!readiness_judge(target, surveyed->live, &readiness, cause, &failure)) {
        buffer_append_text(cause, failure.message);
        return "Unknown";
    }
    if (readiness == READINESS_READY)
        buffer_clear(cause);
    AUTO(char) root_cause = readiness == READINESS_READY || json_first(surveyed->pods)
                                ? NULL
                                : diagnosis_find_cause(target->kube, surveyed->live);
    if (root_cause)
        buffer_printf(cause, "; %s", root_cause);
    return words[readiness];
}

static Json *describe(const Target *target, const SurveyedObject *surveyed)
{
    const ObjectRef *ref = &surveyed->object.ref;
    SCOPED(Buffer) cause = {0};
    const char *health = judge(target, surveyed, &cause);
    if (surveyed->failure.message)
        buffer_printf(&cause, "%s%s", cause.length ? "; " : "", surveyed->failure.message);
    Json *item =
        json_build("{'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s, 'hook': %b, "
                   "'health': %s, 'message': %s, 'pods': []}",
                   json_text(surveyed->object.body, "apiVersion"), ref->kind, ref->namespace,
                   ref->name, surveyed->is_hook, health, buffer_text(&cause));
    JSON_EACH (pod, surveyed->pods)
        json_append(json_at(item, "pods"), describe_pod(target->kube, pod));
    return item;
}

Json *on_call_tree(Kube *kube, const Json *resource, Error *err)
{
    SCOPED(Reading) reading = {0};
    SCOPED(Survey) survey = {0};
    if (!reading_open(&reading, kube, resource, err) || !survey_take(&reading, &survey, err))
        return NULL;
    Json *items = json_array();
    VECTOR_EACH (surveyed, &survey)
        json_append(items, describe(&reading.r->target, surveyed));
    return reading_hide(&reading, items);
}
