/* Puts back what has drifted. */
#include "executor.h"
#include "keelson/execute/execute.h"

typedef struct {
    const Plan *plan;
    RepairDecider *decide;
    void *argument;
    Error failure; /* the first */
} Repairs;

static bool is_wanted(const Repairs *repairs, const Step *step)
{
    const Trial *trial = &plan_sighting(repairs->plan, step)->apply;
    AUTO(char) title = object_title(step->object->body);
    Drift drift = {.title = title,
                   .fields = step->action == STEP_CREATE ? "deleted" : trial->fields,
                   .managers = text_or_empty(trial->managers)};
    return repairs->decide(&drift, repairs->argument);
}

static bool repair(const Repairs *repairs, const Step *step, Error *err)
{
    if (step->failure.message)
        return error_copy(err, &step->failure);
    if (step->action == STEP_NONE || !is_wanted(repairs, step))
        return true;
    Application application = {.step = step};
    AUTO(Json) live = application_try(repairs->plan, &application);
    if (!live)
        return error_move(err, &application.failure);
    subscription_note(repairs->plan->target->applied, step->object->path, live);
    return true;
}

static bool repair_one(size_t index, void *argument, Error *err)
{
    Repairs *repairs = argument;
    const Step *step = &repairs->plan->changes.steps.items[index];
    SCOPED(Error) failure = {0};
    if (repair(repairs, step, &failure))
        return true;
    object_name_in_error(step->object, &failure);
    if (failure.kind == ERROR_CANCELLED)
        return error_move(err, &failure);
    if (!repairs->failure.message)
        error_move(&repairs->failure, &failure);
    return true;
}

bool execute_repairs(Plan *plan, RepairDecider *decide, void *argument, Error *err)
{
    Repairs repairs = {.plan = plan, .decide = decide, .argument = argument};
    bool ended =
        task_each(plan->changes.steps.count, target_width(plan->target), repair_one, &repairs, err);
    SCOPED(Error) failure = repairs.failure;
    return ended && (!failure.message || error_move(err, &failure));
}
