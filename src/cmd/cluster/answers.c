#include "answers.h"

#include "keelson/loop/task.h"
#include "output.h"
#include "status_summary.h"
#include "status_text.h"

#define FIRST_PAUSE ((Milliseconds)50)
#define LONGEST_PAUSE SECONDS(1)

enum {
    LINE_LIMIT = 1000
};

/* Of one release. */
typedef struct {
    OnCallRequest request;
    Json *asked;   /* the ChartRelease with the request; NULL if that failed */
    Json *summary; /* as it was last seen */
    char *shown;   /* the last line of progress */
    Error failure;
    bool is_over;
} Errand;

typedef VECTOR(Errand) Errands;

static void errands_clear(Errands *errands)
{
    VECTOR_EACH (errand, errands) {
        json_free(errand->asked);
        json_free(errand->summary);
        free(errand->shown);
        error_clear(&errand->failure);
    }
    free(errands->items);
}
DEFINE_SCOPED(Errands, errands_clear)

static void see(Errand *errand, const Json *resource)
{
    json_free(errand->summary);
    errand->summary = status_summarize(resource);
}

static void ask(Kube *kube, Errand *errand, const Json *resource)
{
    json_free(errand->asked);
    errand->asked = on_call_ask(kube, resource, &errand->request, &errand->failure);
    errand->is_over = !errand->asked;
    see(errand, errand->asked ? errand->asked : resource);
}

static bool has_reason(const Errand *errand, const char *reason)
{
    return json_text_is(errand->summary, reason, "reason");
}

/* What ends well although the release is not Ready. */
static bool is_as_asked(const Errand *errand)
{
    OnCallVerb verb = errand->request.verb;
    if (verb == ASK_TO_ROLL_BACK)
        return !status_health_trouble(errand->summary);
    return verb == ASK_TO_SUSPEND || verb == ASK_TO_TEST || has_reason(errand, "OutsideWindow");
}

static void conclude(Errand *errand)
{
    errand->is_over = true;
    if (status_is_well(errand->summary) || is_as_asked(errand))
        return;
    const char *trouble = status_health_trouble(errand->summary);
    if (trouble)
        error_set(&errand->failure, "it is not healthy: %s", trouble);
    else
        error_set(&errand->failure, "%s: %s", json_text(errand->summary, "reason"),
                  json_text(errand->summary, "message"));
}

static void show_progress(Errand *errand, bool is_under_way)
{
    AUTO(char) line = is_under_way ? status_line(errand->summary)
                                   : text_format("%s/%s: waiting for the operator",
                                                 json_text(errand->summary, "namespace"),
                                                 json_text(errand->summary, "name"));
    AUTO(char) printable = text_printable(line, LINE_LIMIT);
    if (!text_equal(errand->shown, printable))
        fprintf(stderr, "%s\n", printable);
    text_replace(&errand->shown, printable);
}

static void follow(Kube *kube, Errand *errand)
{
    const Json *metadata = json_at(errand->asked, "metadata");
    AUTO(char) path = kube_path("keelson.dev/v1alpha1", "chartreleases",
                                json_text(metadata, "namespace"), json_text(metadata, "name"));
    AUTO(Json) resource = kube_get(kube, path, 0, &errand->failure);
    bool is_answered = false;
    if (errand->failure.kind == ERROR_UNAVAILABLE) {
        error_clear(&errand->failure);
        return;
    }
    if (resource)
        see(errand, resource);
    errand->is_over =
        !resource || !on_call_check_answer(errand->asked, resource, &is_answered, &errand->failure);
    if (errand->is_over)
        return;
    bool goes_on = has_reason(errand, "Progressing") || has_reason(errand, "Pending") ||
                   has_reason(errand, "DependencyNotReady");
    if (!is_answered || (goes_on && !is_as_asked(errand))) {
        show_progress(errand, is_answered || !json_equal(json_at(resource, "status"),
                                                         json_at(errand->asked, "status")));
    } else if (errand->request.verb == ASK_TO_UNSUSPEND && has_reason(errand, "RolledBack")) {
        errand->request.verb = ASK_TO_END_ROLLBACK;
        ask(kube, errand, resource);
    } else {
        conclude(errand);
    }
}

static bool await(Kube *kube, Errands *errands, Milliseconds timeout, Error *err)
{
    Milliseconds deadline = clock_now() + timeout;
    for (Milliseconds pause = FIRST_PAUSE;;
         pause = pause * 2 < LONGEST_PAUSE ? pause * 2 : LONGEST_PAUSE) {
        size_t open = 0;
        if (!task_sleep(pause, err))
            return error_set(err, "interrupted; the operator goes on with it");
        VECTOR_EACH (errand, errands) {
            if (!errand->is_over)
                follow(kube, errand);
            if (!errand->is_over && clock_now() >= deadline)
                error_set(&errand->failure, "it has not ended within --timeout; the request "
                                            "stands, and `keelson status` shows how far it is");
            open += !errand->is_over && !errand->failure.message;
        }
        if (!open)
            return true;
    }
}

static bool tell(const Invocation *call, const Errands *errands, bool has_waited, Error *err)
{
    SCOPED(TextList) failures = {0};
    VECTOR_EACH (errand, errands) {
        const char *namespace = json_text(errand->summary, "namespace"),
                   *name = json_text(errand->summary, "name");
        AUTO(char) line = status_line(errand->summary);
        if (errand->failure.message)
            VECTOR_PUSH(&failures,
                        text_format("%s/%s: %s", namespace, name, errand->failure.message));
        if (invocation_wants_json(call))
            output_json(errand->summary);
        else if (errand->failure.message)
            continue;
        else if (!has_waited)
            output_line(COLOUR_PLAIN, "%s/%s: the operator has been asked", namespace, name);
        else if (errand->request.verb == ASK_TO_TEST)
            output_line(COLOUR_GREEN, "%s/%s: no test has failed", namespace, name);
        else
            output_line(COLOUR_PLAIN, "%s", line);
    }
    AUTO(char) joined = text_list_join(&failures, "\n");
    return !failures.count || error_set(err, "%s", joined);
}

static bool is_rolled_back(const Json *resource)
{
    return json_text_is(json_find(json_at(resource, "status", "conditions"), "type", "Ready"),
                        "RolledBack", "reason");
}

bool answers_get(const Invocation *call, const Json *resources, const OnCallRequest *request,
                 const Patience *patience, Error *err)
{
    Milliseconds timeout = MINUTES(15);
    if (patience->timeout && !clock_parse_duration(patience->timeout, &timeout, err))
        return error_wrap(err, "--timeout");
    SCOPED(Errands) errands = {0};
    JSON_EACH (resource, resources) {
        Errand errand = {.request = *request};
        if (request->verb == ASK_TO_UNSUSPEND && is_rolled_back(resource))
            errand.request.verb = ASK_TO_END_ROLLBACK;
        ask(call->kube, &errand, resource);
        VECTOR_PUSH(&errands, errand);
    }
    return (!patience->waits || await(call->kube, &errands, timeout, err)) &&
           tell(call, &errands, patience->waits, err);
}
