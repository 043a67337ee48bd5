#include "crds/checker.h"

#include <string.h>

#include "crds/own_objects.h"
#include "keelson/kube/list.h"
#include "keelson/loop/confined.h"
#include "keelson/renderer/renderer.h"

/* For the objects of one version, the time that it takes to list them included. */
#define CHECK_TIMEOUT MINUTES(10)

enum {
    BATCH_SIZE = 128 << 10,
    /* Then another child takes over, so that the limit on its CPU time grows with the objects. */
    BYTES_PER_CHILD = 16 << 20,
    ANSWER_LIMIT = 4 << 20,
};

struct Checker {
    const CheckRequest *request;
    const char *version;
    OwnObjects own;
    Buffer job; /* empty if no schema has to be evaluated */
    Milliseconds deadline;
    Child *child;
    size_t child_memory;
    size_t child_input;
    Buffer sent; /* the child works on this batch while the next one fills */
    Buffer filling;
};

Checker *checker_new(const CheckRequest *request, const char *version)
{
    Checker *checker = NEW(Checker);
    *checker = (Checker){
        .request = request,
        .version = version,
        .own = {.r = request->r, .revision = request->revision, .crd = request->change->live},
        .deadline = clock_now() + CHECK_TIMEOUT};
    AUTO(Json) job = crd_change_job(request->change, version);
    if (job)
        json_write(&checker->job, job);
    return checker;
}

void checker_free(Checker *checker)
{
    if (!checker)
        return;
    child_free(checker->child);
    own_objects_clear(&checker->own);
    buffer_clear(&checker->job);
    buffer_clear(&checker->sent);
    buffer_clear(&checker->filling);
    free(checker);
}

static bool start_child(Checker *checker, Error *err)
{
    child_free(TAKE(checker->child));
    checker->child_memory = memory_budget_for_renderer(&checker->request->r->budget);
    checker->child_input = 0;
    checker->child = confined_start(checker->child_memory, checker->deadline - clock_now(), err);
    if (checker->child)
        confined_send(checker->child, FRAME_CHECK, checker->job.data, checker->job.length);
    return checker->child != NULL;
}

static void send_batch(Checker *checker)
{
    confined_send(checker->child, FRAME_PART, checker->sent.data, checker->sent.length);
    checker->child_input += checker->sent.length;
}

/* A child that finds the small memory budget too small is started again with the large one. */
static Json *await_answer(Checker *checker, Error *err)
{
    MemoryBudget *budget = &checker->request->r->budget;
    for (;; error_clear(err)) {
        Json *answer = renderer_receive_answer(checker->child, ANSWER_LIMIT, err);
        if (answer)
            return answer;
        error_wrap(err, "the process that checks them");
        if (!confined_ran_out_of_memory(checker->child) || !memory_budget_widen(budget, err))
            return NULL;
        if (checker->child_memory == memory_budget_for_renderer(budget) ||
            !start_child(checker, err))
            return NULL;
        send_batch(checker);
    }
}

static bool report_harmed(const Checker *checker, const Json *numbers, Error *err)
{
    const CheckRequest *request = checker->request;
    const Json *wanted = request->on_harmed ? json_first(numbers) : NULL;
    const char *line = checker->sent.data;
    for (int64_t number = 0; wanted && *line; number++) {
        size_t length = strcspn(line, "\n");
        if (number == json_as_integer(wanted)) {
            AUTO(Json) parsed = json_parse(line, length, err);
            const Json *object = json_type(parsed) == JSON_ARRAY ? json_first(parsed) : parsed;
            if (!object || !request->on_harmed(object, request->argument, err))
                return false;
            wanted = json_next(wanted);
        }
        line += length + 1;
    }
    return true;
}

/* A rule's messageExpression can quote an object, and so a value that came from a Secret. */
static void redact_messages(const Reporter *reporter, Json *packed)
{
    JSON_EACH (finding, packed) {
        AUTO(char) redacted = secret_texts_hide(&reporter->secrets, json_text(finding, "message"));
        if (*redacted)
            json_set_text(finding, "message", redacted);
    }
}

static bool collect(Checker *checker, Error *err)
{
    if (!checker->sent.length)
        return true;
    const CheckRequest *request = checker->request;
    const char *crd = crd_name(request->change->live);
    AUTO(Json) answer = await_answer(checker, err);
    if (!answer || !report_harmed(checker, json_at(answer, "harmed"), err))
        return false;
    redact_messages(&request->r->reporter, json_at(answer, "findings"));
    findings_unpack(request->findings, crd, json_at(answer, "findings"));
    if (request->unchecked)
        findings_unpack(request->unchecked, crd, json_at(answer, "unchecked"));
    buffer_clear(&checker->sent);
    return true;
}

static bool flush(Checker *checker, Error *err)
{
    if (!collect(checker, err))
        return false;
    if (!checker->filling.length)
        return true;
    if ((!checker->child || checker->child_input > BYTES_PER_CHILD) && !start_child(checker, err))
        return false;
    checker->sent = TAKE(checker->filling);
    send_batch(checker);
    return true;
}

static void write_line(Buffer *batch, const Json *object, const Json *as_applied)
{
    buffer_append_text(batch, as_applied ? "[" : "");
    json_write(batch, object);
    if (as_applied) {
        buffer_append_byte(batch, ',');
        json_write(batch, as_applied);
    }
    buffer_append_text(batch, as_applied ? "]\n" : "\n");
}

bool checker_add(Checker *checker, Json *object, Error *err)
{
    const CheckRequest *request = checker->request;
    SCOPED(Future) future = {0};
    if (checker->job.length && !own_objects_foresee(&checker->own, object, &future, err))
        return false;
    json_remove(json_at(object, "metadata"), "managedFields");
    bool is_condemned =
        crd_change_condemn(request->change, checker->version, object, request->findings);
    if (is_condemned && request->on_harmed && !request->on_harmed(object, request->argument, err))
        return false;
    if (!checker->job.length || future.is_pruned)
        return true;
    write_line(&checker->filling, object, future.as_applied);
    return checker->filling.length < BATCH_SIZE || flush(checker, err);
}

bool checker_finish(Checker *checker, Error *err)
{
    return flush(checker, err) && collect(checker, err);
}

bool checker_list(const CheckRequest *request, const char *version, char **listed_at, Error *err)
{
    if (!version)
        return error_set(err, "no version of it is served");
    AUTO(char) path = crd_objects_path(request->change->live, version);
    AUTO(Checker) checker = checker_new(request, version);
    SCOPED(KubeList) list = {.kube = request->r->target.kube, .path = path};
    for (Json *object; (object = kube_list_next(&list));)
        if (!checker_add(checker, object, err))
            return false;
    if (!kube_list_finish(&list, err))
        return false;
    if (listed_at)
        *listed_at = text_copy(json_text(list.page, "metadata", "resourceVersion"));
    return checker_finish(checker, err);
}
