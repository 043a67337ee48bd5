#include "keelson/execute/execute.h"

#include "executor.h"
#include "keelson/kube/discovery.h"

static void outdate(Observed *observed, const Object *object)
{
    Sighting *sighting = observed_find(observed, object->key);
    if (sighting)
        sighting->is_outdated = true;
}

bool plan_look_again(Plan *plan, Error *err)
{
    Observed *observed = &plan->observed;
    plan_forget_changes(plan);
    observed_forget_surroundings(observed);
    VECTOR_EACH (object, &plan->desired.earlier)
        outdate(observed, object);
    VECTOR_EACH (retiree, &plan->desired.retirees)
        outdate(observed, &retiree->crd);
    if (plan->desired.only)
        outdate(observed, plan->desired.only);
    plan->is_stale = false;
    return plan_make(plan, err);
}

bool plan_await_answer(Plan *plan, const Step *step, PollTimer *timer, Error *err)
{
    ErrorKind kind = step->failure.kind;
    if (kind == ERROR_LIMIT || kind == ERROR_FORBIDDEN)
        return error_copy(err, &step->failure);
    AUTO(char) title = object_title(step->object->body);
    AUTO(char) awaited =
        text_format("a look at what would be deleted with %s: %s", title, step->failure.message);
    if (!target_wait(plan->target, timer, awaited, err) ||
        !discovery_refresh(plan->target->kube, err))
        return false;
    return plan_look_again(plan, err);
}

static bool prepare(const Plan *plan, Error *err)
{
    VECTOR_EACH (step, &plan->changes.steps) {
        AUTO(Json) live = NULL;
        if (step->wave == WAVE_PREPARE && step->action != STEP_NONE &&
            !create_run(plan, step, &live, err))
            return object_name_in_error(step->object, err);
    }
    return true;
}

static bool has_steps(const Plan *plan, Wave wave)
{
    VECTOR_EACH (step, &plan->changes.steps)
        if (step->wave == wave)
            return true;
    return false;
}

static bool has_effect(const Plan *plan, Wave wave)
{
    VECTOR_EACH (step, &plan->changes.steps)
        if (step->wave == wave && (step->action != STEP_NONE || step->hook || step->is_terminating))
            return true;
    return false;
}

/* No delete rests on a look from before a write or a wait. */
static bool delete (Plan *plan, Wave wave, Error *err)
{
    plan->spec.dry_runs = false;
    if (plan->is_stale && !plan_look_again(plan, err))
        return false;
    if (wave == WAVE_RETIRE_CRDS)
        return retire_run(plan, err);
    return removal_run(plan, wave, err) && (wave == WAVE_DELETE || execute_await_gone(plan, err));
}

static bool run(Plan *plan, Wave wave, Awaited *awaited, Error *err)
{
    if (wave == WAVE_PREPARE)
        return prepare(plan, err);
    if (wave == WAVE_APPLY)
        return apply_run(plan, awaited, err);
    if (wave_event(wave, plan->desired.purpose))
        return hooks_run(plan, wave, err);
    return delete (plan, wave, err);
}

bool execute_wave(Plan *plan, Wave wave, Awaited *awaited, Error *err)
{
    text_list_clear(&plan->going);
    if (!plan->is_made && !plan_make(plan, err))
        return false;
    bool takes_time = has_effect(plan, wave);
    if (has_steps(plan, wave) && !run(plan, wave, awaited, err))
        return false;
    plan->is_stale |= takes_time;
    plan->desired.waves &= ~WAVE_BIT(wave);
    return true;
}

static bool await_gone(const Target *target, const char *path, PollTimer *timer, Error *err)
{
    for (;;) {
        AUTO(Json) live = NULL;
        if (!kube_find(target->kube, path, 0, &live, err))
            return false;
        if (!json_at(live, "metadata", "deletionTimestamp"))
            return true;
        AUTO(char) title = object_title(live);
        const Json *finalizer = json_first(json_at(live, "metadata", "finalizers"));
        AUTO(char) awaited = finalizer ? text_format("%s to be deleted (finalizer %s)", title,
                                                     json_as_text(finalizer))
                                       : text_format("%s to be deleted", title);
        if (!target_wait(target, timer, awaited, err))
            return false;
    }
}

typedef struct {
    Kube *kube;
    TextList *paths; /* those that have gone become NULL */
} Going;

static bool drop_if_gone(size_t index, void *argument, Error *err)
{
    const Going *going = argument;
    AUTO(Json) live = NULL;
    if (!kube_find(going->kube, going->paths->items[index], KUBE_METADATA, &live, err))
        return false;
    if (!json_at(live, "metadata", "deletionTimestamp"))
        free(TAKE(going->paths->items[index]));
    return true;
}

/* Most have gone at once, so all are first looked at together. */
bool execute_await_gone(Plan *plan, Error *err)
{
    SCOPED(TextList) paths = TAKE(plan->going);
    Going going = {.kube = plan->target->kube, .paths = &paths};
    if (plan->best_effort)
        return true;
    if (!task_each(paths.count, target_width(plan->target), drop_if_gone, &going, err))
        return false;
    PollTimer timer = {0};
    VECTOR_EACH (path, &paths)
        if (*path && !await_gone(plan->target, *path, &timer, err))
            return false;
    return true;
}
