#include "survey.h"

#include "keelson/cluster/diagnosis.h"
#include "keelson/cluster/locate.h"
#include "keelson/kube/discovery.h"
#include "keelson/renderer/documents.h"

static void surveyed_clear(SurveyedObject *surveyed)
{
    object_clear(&surveyed->object);
    json_free(surveyed->live);
    json_free(surveyed->pods);
    error_clear(&surveyed->failure);
}

void survey_clear(Survey *survey)
{
    VECTOR_EACH (surveyed, survey)
        surveyed_clear(surveyed);
    free(survey->items);
}

static bool add(const Target *target, const char *text, bool are_hooks, Survey *survey, Error *err)
{
    SCOPED(Manifest) manifest = {0};
    if (!manifest_parse(&manifest, text, NULL, err))
        return false;
    manifest_locate(&manifest, target, NULL);
    manifest_drop_overridden(&manifest);
    VECTOR_EACH (object, &manifest)
        VECTOR_PUSH(
            survey,
            (SurveyedObject){.object = TAKE(*object), .is_hook = are_hooks, .pods = json_array()});
    return true;
}

typedef struct {
    Kube *kube;
    Survey *survey;
} Looking;

static bool look_at(size_t index, void *argument, Error *err)
{
    const Looking *looking = argument;
    SurveyedObject *surveyed = &looking->survey->items[index];
    Error *failure = &surveyed->failure;
    if (surveyed->object.path &&
        kube_find(looking->kube, surveyed->object.path, 0, &surveyed->live, failure) &&
        surveyed->live)
        diagnosis_list_pods(looking->kube, surveyed->live, surveyed->pods, failure);
    return failure->kind != ERROR_CANCELLED || error_move(err, failure);
}

bool survey_take(Reading *reading, Survey *survey, Error *err)
{
    const Target *target = &reading->r->target;
    const RecordHead *head = record_heads_latest(&reading->r->ledger.records);
    if (!head)
        return error_set(err, "it has no revision yet; `keelson status` says why");
    AUTO(Record) record = reading_load(reading, head->revision, err);
    if (!record || !discovery_refresh(target->kube, err))
        return false;
    SCOPED(Buffer) hooks = {0};
    JSON_EACH (hook, json_at(record->content, "hooks"))
        buffer_printf(&hooks, "\n---\n%s\n", json_text(hook, "manifest"));
    if (!add(target, json_text(record->content, "manifest"), false, survey, err) ||
        !add(target, buffer_text(&hooks), true, survey, err))
        return false;
    if (!task_each(survey->count, target_width(target), look_at, &(Looking){target->kube, survey},
                   err))
        return false;
    for (size_t i = survey->count; i-- > 0;) {
        SurveyedObject *surveyed = &survey->items[i];
        if (!surveyed->is_hook || surveyed->live || surveyed->failure.message)
            continue;
        surveyed_clear(surveyed);
        VECTOR_REMOVE(survey, surveyed);
    }
    return true;
}

bool survey_pod_is_well(const Json *pod)
{
    const Json *ready = json_find(json_at(pod, "status", "conditions"), "type", "Ready");
    return json_text_is(ready, "True", "status") ||
           json_text_is(pod, "Succeeded", "status", "phase");
}
