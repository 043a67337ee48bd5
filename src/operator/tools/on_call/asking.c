#include "api/spec.h"
#include "api/status.h"
#include "keelson/kube/write.h"
#include "keelson/operator/on_call.h"

const char *on_call_suspension(const Json *resource)
{
    const Json *note = json_at(resource, "metadata", "annotations", ANNOTATION_SUSPEND);
    if (note)
        return *json_as_text(note) ? json_as_text(note) : ANNOTATION_SUSPEND " is set";
    return json_is_true(resource, "spec", "suspend") ? "spec.suspend is set" : NULL;
}

static bool stays_back(const Status *status)
{
    const Condition *ready = status_condition(status, CONDITION_READY);
    const HistoryEntry *latest = history_latest(&status->history);
    return ready && latest && text_equal(ready->reason, reason_name(REASON_ROLLED_BACK)) &&
           (latest->operation != OPERATION_ROLLBACK || latest->rollback.is_requested);
}

static bool resumes(OnCallVerb verb)
{
    return verb == ASK_TO_UNSUSPEND || verb == ASK_TO_END_ROLLBACK;
}

static bool check_state(const Json *resource, const Status *status, OnCallVerb verb, Error *err)
{
    bool renders = verb == ASK_TO_RENDER || verb == ASK_TO_ROTATE;
    bool works_suspended = verb == ASK_TO_SUSPEND || resumes(verb) || verb == ASK_TO_ROLL_BACK;
    if (json_at(resource, "metadata", "deletionTimestamp") && verb != ASK_TO_RECONCILE)
        return error_set(err, "it is being deleted");
    if (on_call_suspension(resource) && !works_suspended)
        return error_set(err, "it is suspended (%s). Run `keelson resume` first",
                         on_call_suspension(resource));
    if (renders && stays_back(status))
        return error_set(err, "it is rolled back, and a new revision would undo that. Change the "
                              "chart or the values, or run `keelson resume`");
    if ((verb == ASK_TO_ROLL_BACK || verb == ASK_TO_TEST || verb == ASK_TO_ROTATE) &&
        !status->revision)
        return error_set(err, "Keelson has deployed no revision of it");
    return true;
}

/* A new revision that was asked for may still be held, and then the next command keeps it asked. */
static CommandVerb choose_verb(const Json *resource, OnCallVerb verb, int at)
{
    static const CommandVerb verbs[] = {[ASK_TO_RENDER] = COMMAND_RENDER,
                                        [ASK_TO_ROLL_BACK] = COMMAND_ROLL_BACK,
                                        [ASK_TO_END_ROLLBACK] = COMMAND_RESUME,
                                        [ASK_TO_TEST] = COMMAND_TEST};
    Command standing =
        command_parse(json_text(resource, "metadata", "annotations", ANNOTATION_COMMAND));
    bool stands =
        standing.at == at && (standing.verb == COMMAND_RENDER || standing.verb == COMMAND_RESUME);
    return verbs[verb] == COMMAND_NONE && stands ? standing.verb : verbs[verb];
}

Json *on_call_make_patch(const Json *resource, const OnCallRequest *request, Error *err)
{
    SCOPED(Status) status = status_read(json_at(resource, "status"));
    if (!check_state(resource, &status, request->verb, err))
        return NULL;
    const HistoryEntry *latest = history_latest(&status.history);
    int at = latest ? latest->revision : 0;
    AUTO(char) command = command_print((Command){
        .verb = choose_verb(resource, request->verb, at), .at = at, .to = request->revision});
    const char *id = strrchr(command, ' ') + 1;
    Json *patch = json_build("{'metadata': {'uid': %s, 'annotations': {%s: %s}}}",
                             json_text(resource, "metadata", "uid"), ANNOTATION_COMMAND, command);
    Json *annotations = json_at(patch, "metadata", "annotations");
    if (request->verb == ASK_TO_RECONCILE)
        json_set_text(annotations, ANNOTATION_RECONCILE, id);
    else if (request->verb == ASK_TO_ROTATE)
        json_set_text(annotations, ANNOTATION_ROTATE, id);
    else if (request->verb == ASK_TO_APPROVE)
        json_set_text(annotations, ANNOTATION_APPROVE, request->text);
    else if (request->verb == ASK_TO_SUSPEND)
        json_set_text(annotations, ANNOTATION_SUSPEND, request->text);
    else if (resumes(request->verb))
        json_set(annotations, ANNOTATION_SUSPEND, json_string(NULL));
    if (resumes(request->verb) && json_is_true(resource, "spec", "suspend"))
        json_set(patch, "spec", json_build("{'suspend': false}"));
    return patch;
}

Json *on_call_ask(Kube *kube, const Json *resource, const OnCallRequest *request, Error *err)
{
    AUTO(Json) patch = on_call_make_patch(resource, request, err);
    AUTO(char) path =
        kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, json_text(resource, "metadata", "namespace"),
                  json_text(resource, "metadata", "name"));
    return patch ? kube_merge_patch(kube, path, patch, 0, err) : NULL;
}

bool on_call_check_answer(const Json *asked, const Json *resource, bool *is_answered, Error *err)
{
    const char *text = json_text(asked, "metadata", "annotations", ANNOTATION_COMMAND);
    SCOPED(Status) status = status_read(json_at(resource, "status"));
    *is_answered = text_equal(status.command.handled, text);
    if (!*is_answered)
        return json_text_is(resource, text, "metadata", "annotations", ANNOTATION_COMMAND) ||
               error_set(err, "another command has taken this one's place");
    if (status.command.failure)
        return error_set(err, "%s", status.command.failure);
    Command command = command_parse(text);
    const HistoryEntry *latest = history_latest(&status.history);
    if (command.verb != COMMAND_ROLL_BACK ||
        (entry_is_requested_rollback(latest) && entry_is_deployed(latest) &&
         latest->revision > command.at))
        return true;
    return error_set(err, "it is not rolled back: %s", status_message(&status, CONDITION_READY));
}
