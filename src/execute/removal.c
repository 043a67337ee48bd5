/* Deletes and retains. A delete holds only for the version of the object that its step is about.
 *
 * The work goes in rounds. A round runs the wave's steps up to the first that is undecided, or ends
 * when an object has changed under its step. The plan is then made again, for what is left. */
#include "executor.h"
#include "keelson/kube/write.h"
#include "keelson/loop/retry.h"
#include "keelson/object/cause.h"
#include "trial.h"

typedef struct {
    Plan *plan;
    Step *steps; /* those that can be run */
    size_t count;
    const Step *obstacle; /* the step after them, if that is undecided or refused */
    Step *run;            /* those that are being run together */
    const Step *beaten;   /* one whose object has changed */
    bool must_decide;     /* the steps no longer fit what is known */
    bool has_progress;
} Round;

static Round begin_round(Plan *plan, Wave wave)
{
    Round round = {.plan = plan};
    VECTOR_EACH (step, &plan->changes.steps) {
        if (step->wave != wave)
            continue;
        if (step->action == STEP_UNDECIDED || step->action == STEP_REFUSE) {
            round.obstacle = step;
            break;
        }
        round.steps = round.steps ? round.steps : step;
        round.count++;
    }
    return round;
}

static bool deletes_now(const Plan *plan, const Step *step)
{
    return step_deletes(step) && !plan_sighting(plan, step)->facts.terminating;
}

/* Tells whether the plan goes on without the step. A plan of one step leaves it to its caller to
 * name the object. */
static bool give_up(Round *round, const Step *step, Error *failure, Error *err)
{
    Plan *plan = round->plan;
    AUTO(char) title = object_title(step->object->body);
    if (step->object != plan->desired.only)
        error_wrap(failure, "deleting %s", title);
    if (!plan->best_effort || failure->kind == ERROR_CANCELLED)
        return error_move(err, failure);
    target_event(plan->target, EVENT_WARNING, "LeftBehind", "%s", failure->message);
    plan_sighting(plan, step)->is_left = true;
    round->must_decide = true;
    return true;
}

static bool note_failure(Round *round, const Step *step, Error *failure, Error *err)
{
    if (failure->kind != ERROR_CONFLICT && failure->kind != ERROR_NOT_FOUND)
        return give_up(round, step, failure, err);
    plan_sighting(round->plan, step)->is_outdated = true;
    round->beaten = step;
    round->must_decide = true;
    return true;
}

/* Or a delete that cannot succeed would take a snapshot at every retry. */
static bool try_delete(size_t index, void *argument, Error *err)
{
    Round *round = argument;
    const Step *step = &round->steps[index];
    if (!step->saves || !deletes_now(round->plan, step))
        return true;
    Sighting *sighting = plan_sighting(round->plan, step);
    if (!trial_delete(round->plan->target, step->object, sighting, err))
        return false;
    SCOPED(Error) rejection = TAKE(sighting->deletion.rejection);
    bool is_final = rejection.message && rejection.kind != ERROR_CONFLICT &&
                    rejection.cause != CAUSE_NO_DRY_RUN;
    return !is_final || give_up(round, step, &rejection, err);
}

/* What a prune can never save, it retains. */
static bool save(Round *round, Error *err)
{
    Plan *plan = round->plan;
    SCOPED(Error) failure = {0};
    if (save_steps(plan->target, &plan->observed, round->steps, round->count, &plan->saved,
                   &failure))
        return true;
    Occasion occasion = round->steps->occasion;
    bool prunes = occasion == OCCASION_PRUNE || occasion == OCCASION_UNREQUESTED_PRUNE;
    bool lasts = failure.kind == ERROR_FORBIDDEN || failure.kind == ERROR_INVALID;
    if (error_may_pass(&failure) || !((prunes && lasts) || plan->best_effort))
        return error_move(err, &failure);
    for (const Step *step = round->steps; step < round->steps + round->count; step++)
        if (step->saves)
            text_replace(&plan_sighting(plan, step)->unsaveable, failure.message);
    round->must_decide = true;
    return true;
}

static void announce_recreation(const Target *target, const Step *step)
{
    AUTO(char) title = object_title(step->object->body);
    if (step->occasion == OCCASION_RECREATE)
        target_event(target, EVENT_NORMAL, "Recreated", "%s %s%s", title,
                     step->makes_way ? "is pruned early: " : "is made anew: ", step->reason);
}

static bool delete (Round *round, const Step *step, Error *err)
{
    Plan *plan = round->plan;
    Sighting *sighting = plan_sighting(plan, step);
    if (!kube_delete(plan->target->kube, step->object->path, sighting->identity,
                     step->orphans ? KUBE_ORPHAN : 0, err))
        return false;
    sighting->facts.terminating = true;
    text_list_add(&plan->observed.gone, sighting_uid(sighting));
    VECTOR_EACH (dependent, &step->collected)
        text_list_add(&plan->observed.gone, (*dependent)->uid);
    announce_recreation(plan->target, step);
    return true;
}

static bool run_step(size_t index, void *argument, Error *err)
{
    Round *round = argument;
    Step *step = &round->run[index];
    SCOPED(Error) failure = {0};
    bool deletes = deletes_now(round->plan, step);
    if (deletes && !delete (round, step, &failure))
        return note_failure(round, step, &failure, err);
    if (step->action == STEP_RETAIN && !retain_run(round->plan, step, &failure))
        return note_failure(round, step, &failure, err);
    if (step->action == STEP_CHANGE && !retain_claims_of(round->plan, step, &failure))
        return note_failure(round, step, &failure, err);
    if (deletes || step->is_terminating)
        text_list_add(&round->plan->going, step->object->path);
    round->has_progress |= deletes;
    return true;
}

/* These run nothing and grant nothing, so it does not matter which of them goes first. */
static bool is_inert(const ObjectRef *ref)
{
    return object_has_keys(ref) || object_ref_is(ref, "", "ServiceAccount");
}

static bool go_together(const ObjectRef *a, const ObjectRef *b)
{
    return text_equal(a->kind, b->kind) || (is_inert(a) && is_inert(b));
}

/* A workload goes only after the volumes that it spares are detached, and those are of another
 * kind. Otherwise the objects of one kind go together. */
static bool run_steps(Round *round, Error *err)
{
    const Step *end = round->steps + round->count;
    for (round->run = round->steps; round->run < end && !round->must_decide;) {
        size_t count = 1;
        while (round->run + count < end &&
               go_together(&round->run[count].object->ref, &round->run->object->ref))
            count++;
        if (!task_each(count, target_width(round->plan->target), run_step, round, err))
            return false;
        round->run += count;
    }
    return true;
}

static bool run_round(Round *round, Error *err)
{
    if (!round->count)
        return true;
    if (!task_each(round->count, target_width(round->plan->target), try_delete, round, err))
        return false;
    if (!round->must_decide && !save(round, err))
        return false;
    return run_steps(round, err);
}

static bool keeps_changing(Round *round, Error *err)
{
    SCOPED(Error) failure = {0};
    error_set_kind(&failure, ERROR_UNAVAILABLE, "it keeps changing");
    return give_up(round, round->beaten, &failure, err);
}

static bool get_past_obstacle(Round *round, PollTimer *timer, Error *err)
{
    Plan *plan = round->plan;
    const Step *step = round->obstacle;
    SCOPED(Error) failure = {0};
    if (step->action == STEP_REFUSE)
        error_copy(&failure, &step->failure);
    else if (plan_await_answer(plan, step, timer, &failure))
        return true;
    if (!plan->is_made)
        return error_move(err, &failure);
    return give_up(round, step, &failure, err) && plan_make(plan, err);
}

bool removal_run(Plan *plan, Wave wave, Error *err)
{
    PollTimer timer = {0};
    for (Retry retry = {0};;) {
        Round round = begin_round(plan, wave);
        if (!run_round(&round, err))
            return false;
        if (round.has_progress)
            retry = (Retry){0};
        if (round.beaten && !retry_allows(&retry) && !keeps_changing(&round, err))
            return false;
        if (!round.must_decide && !round.obstacle)
            return true;
        if (!(round.must_decide ? plan_make(plan, err) : get_past_obstacle(&round, &timer, err)))
            return false;
    }
}
