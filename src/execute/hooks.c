/* Runs the hooks of one wave, and notes the outcome in each one's entry. */
#include "executor.h"
#include "keelson/cluster/hook_logs.h"
#include "keelson/cluster/locate.h"
#include "keelson/execute/execute.h"

/* An object as this run has started it, under the name that it got. */
typedef struct {
    const Step *step;
    Object object;
    char *uid;
} Started;

typedef struct {
    const Plan *plan;
    const char *event;
    VECTOR(Started) started;
} HookRun;

static void hook_run_clear(HookRun *run)
{
    VECTOR_EACH (started, &run->started) {
        object_clear(&started->object);
        free(started->uid);
    }
    free(run->started.items);
}
DEFINE_SCOPED(HookRun, hook_run_clear)

static bool start(HookRun *run, const Step *step, Awaited *awaited, Error *err)
{
    const Target *target = run->plan->target;
    AUTO(Json) live = NULL;
    if (!create_run(run->plan, step, &live, err))
        return false;
    const Json *metadata = json_at(live, "metadata");
    SCOPED(Object) object = {
        .body =
            json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'namespace': %s, 'name': %s}}",
                       json_text(step->object->body, "apiVersion"), step->object->ref.kind,
                       json_text(metadata, "namespace"), json_text(metadata, "name"))};
    if (!object_locate(&object, target, true, err) ||
        !readiness_note(target, awaited, &object, live, err))
        return false;
    VECTOR_PUSH(&run->started, (Started){.step = step,
                                         .object = TAKE(object),
                                         .uid = text_copy(json_text(metadata, "uid"))});
    return true;
}

/* As in Helm, all the items of a List are created before any is awaited. */
static bool run_hook(HookRun *run, const Step *steps, size_t count, Error *err)
{
    const Target *target = run->plan->target;
    SCOPED(Awaited) awaited = {.hook_event = run->event};
    for (const Step *step = steps; step < steps + count; step++) {
        if (start(run, step, &awaited, err))
            continue;
        AUTO(char) title = object_title(step->object->body);
        return error_wrap(err, "the %s hook %s", run->event, title);
    }
    Timestamp began = clock_timestamp();
    bool succeeded = readiness_await(target, &awaited, err);
    if (awaited.failed)
        hook_logs_report(target, awaited.failed);
    json_set(steps->hook->entry, "last_run",
             json_build("{'started_at': %s, 'completed_at': %s, 'phase': %s}", began.text,
                        clock_timestamp().text, succeeded ? "Succeeded" : "Failed"));
    return succeeded;
}

/* Deletes the object if the rules allow it, and waits until it is gone. */
static bool end(const HookRun *run, Started *started, Error *err)
{
    Step step = {.wave = started->step->wave,
                 .object = &started->object,
                 .hook = started->step->hook,
                 .ends_hook = true};
    SCOPED(Plan) one = plan_of_step(run->plan, &step);
    one.desired.only_uid = started->uid;
    if (plan_make(&one, err) && removal_run(&one, step.wave, err))
        return execute_await_gone(&one, err);
    AUTO(char) title = object_title(step.object->body);
    return error_wrap(err, "deleting %s", title);
}

static bool end_as_planned(const HookRun *run, Wave wave, const Hook *failed, Error *err)
{
    VECTOR_EACH (step, &run->plan->changes.steps) {
        if (step->wave != wave || !step->ends_hook || step->hook == failed)
            continue;
        VECTOR_EACH (started, &run->started)
            if (started->step->object == step->object && !end(run, started, err))
                return false;
    }
    return true;
}

/* The hook's own failure is the one to tell. */
static void tidy_after(const HookRun *run, Wave wave, const Hook *failed)
{
    SCOPED(Error) ignored = {0};
    VECTOR_EACH (started, &run->started)
        if (started->step->hook == failed && hook_has_policy(failed, HOOK_FAILED))
            end(run, started, &ignored);
    end_as_planned(run, wave, failed, &ignored);
}

bool hooks_run(Plan *plan, Wave wave, Error *err)
{
    SCOPED(HookRun) run = {.plan = plan, .event = wave_event(wave, plan->desired.purpose)};
    const Step *steps = plan->changes.steps.items;
    for (size_t i = 0; i < plan->changes.steps.count;) {
        bool starts = steps[i].wave == wave && !steps[i].ends_hook;
        size_t count = starts ? steps[i].hook->objects.count : 1;
        if (starts && !run_hook(&run, &steps[i], count, err)) {
            if (!error_may_pass(err))
                tidy_after(&run, wave, steps[i].hook);
            return false;
        }
        i += count;
    }
    return end_as_planned(&run, wave, NULL, err);
}
