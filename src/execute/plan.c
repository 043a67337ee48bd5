/* Answers a change set's questions. */
#include "keelson/execute/plan.h"

#include "executor.h"
#include "keelson/cluster/look.h"
#include "keelson/object/cause.h"
#include "trial.h"

typedef struct {
    Plan *plan;
    const Questions *questions;
    TextSet silent_kinds;
} Answering;

static void answering_clear(Answering *answering)
{
    text_set_clear(&answering->silent_kinds);
}
DEFINE_SCOPED(Answering, answering_clear)

/* With the API server out of reach, every other look would fail too. */
static bool keep_failure(Error *slot, Error *failure, Error *err)
{
    bool ends = failure->kind == ERROR_CANCELLED ||
                (failure->kind == ERROR_UNAVAILABLE && failure->cause == CAUSE_OTHER);
    error_move(ends ? err : slot, failure);
    return !ends;
}

static bool look_and_try(Answering *answering, const Question *question, Error *err)
{
    Plan *plan = answering->plan;
    const Target *target = plan->target;
    Object *object = question->object;
    bool follows_drift = plan->desired.purpose == PURPOSE_REPAIR && target->applied && object->path;
    bool whole = question->kind != ASK_OBJECT || question->hook;
    AUTO(Json) live = NULL;
    if (follows_drift)
        subscription_expect(target->applied, object->path);
    if (!look_at_object(target, question, whole, &plan->observed, &live, err))
        return false;
    if (follows_drift)
        subscription_note(target->applied, object->path, live);

    Sighting *sighting = observed_find(&plan->observed, object->key);
    sighting->was_cut_short =
        follows_drift && subscription_saw_cut_short(target->applied, object->path);
    TrialRequest request = {
        .plan = plan, .question = question, .live = live, .silent_kinds = &answering->silent_kinds};
    if (question->kind == ASK_APPLY && !sighting->apply.is_made &&
        !trial_apply(&request, &sighting->apply, err))
        return false;
    if (question->kind == ASK_CREATION && !sighting->creation.is_made &&
        !trial_create(&request, &sighting->creation, err))
        return false;
    if (plan->keeps_objects && whole) {
        json_free(sighting->live);
        sighting->live = TAKE(live);
    }
    return true;
}

static bool answer_on_object(size_t index, void *argument, Error *err)
{
    Answering *answering = argument;
    const Question *question = &answering->questions->items[index];
    Observed *observed = &answering->plan->observed;
    SCOPED(Error) failure = {0};
    if (question->kind == ASK_DELETION)
        return trial_delete(answering->plan->target, question->object,
                            observed_find(observed, question->object->key), err);
    if (question->kind > ASK_DELETION || look_and_try(answering, question, &failure))
        return true;
    Sighting *sighting = observed_note(observed, question->object->key);
    sighting->is_outdated = false;
    return keep_failure(&sighting->failure, &failure, err) ||
           object_name_in_error(question->object, err);
}

static bool answer_on_occupants(Plan *plan, const Object *object, Error *err)
{
    Observed *observed = &plan->observed;
    Occupants occupants = {.of = text_copy(sighting_uid(observed_find(observed, object->key)))};
    SCOPED(Error) failure = {0};
    bool answered = look_for_occupants(plan->target, object, observed, &occupants, &failure) ||
                    keep_failure(&occupants.failure, &failure, err);
    VECTOR_PUSH(&observed->occupants, occupants);
    return answered;
}

static bool answer(Plan *plan, const Questions *questions, Error *err)
{
    SCOPED(Answering) answering = {.plan = plan, .questions = questions};
    SCOPED(Error) failure = {0};
    if (!task_each(questions->count, target_width(plan->target), answer_on_object, &answering, err))
        return false;
    if (!look_for_dependents(plan->target, questions, &plan->observed, &failure) &&
        !keep_failure(&plan->observed.search_failure, &failure, err))
        return false;
    VECTOR_EACH (question, questions)
        if (question->kind == ASK_OCCUPANTS && !answer_on_occupants(plan, question->object, err))
            return false;
    return true;
}

bool plan_make(Plan *plan, Error *err)
{
    for (;;) {
        plan_forget_changes(plan);
        plan->changes = changes_make(&plan->observed, &plan->desired, &plan->spec);
        plan->is_made = !plan->changes.questions.count;
        if (plan->is_made)
            return true;
        Questions questions = TAKE(plan->changes.questions);
        plan_forget_changes(plan);
        bool answered = answer(plan, &questions, err);
        free(questions.items);
        if (!answered)
            return false;
    }
}

void plan_forget_changes(Plan *plan)
{
    changes_clear(&plan->changes);
    plan->is_made = false;
}

void plan_clear(Plan *plan)
{
    plan_forget_changes(plan);
    observed_clear(&plan->observed);
    text_set_clear(&plan->saved);
    text_list_clear(&plan->going);
    text_list_clear(&plan->unblocked);
    json_free(TAKE(plan->retained));
    plan->is_stale = false;
}

Plan plan_of_step(const Plan *plan, const Step *step)
{
    Plan one = {.target = plan->target,
                .desired = plan->desired,
                .spec = plan->spec,
                .keeps_objects = true};
    one.spec.dry_runs = false;
    one.desired.waves = WAVE_BIT(step->wave);
    one.desired.only = step->object;
    one.desired.only_hook = step->hook;
    one.desired.only_ends_hook = step->ends_hook;
    return one;
}

const Step *plan_last_step(const Plan *plan)
{
    return &plan->changes.steps.items[plan->changes.steps.count - 1];
}

Sighting *plan_sighting(const Plan *plan, const Step *step)
{
    return observed_find(&plan->observed, step->object->key);
}
