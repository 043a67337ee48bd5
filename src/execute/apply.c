/* WAVE_APPLY: kind after kind, the objects of one kind together. One that cannot be taken yet,
 * because its webhook or its API is not up, is tried again while the rest go on. */
#include "executor.h"
#include "keelson/execute/execute.h"
#include "keelson/kube/failure.h"
#include "write.h"

typedef struct {
    Application application;
    bool is_done;
    bool has_way; /* spec.recreate has deleted what stood in it */
} Attempt;

typedef struct {
    Plan *plan;
    Awaited *awaited;
    VECTOR(Attempt) attempts;
    Attempt *run;            /* those that are being tried together */
    Milliseconds give_up_at; /* a timeout after the first object was put off */
    Error left_out;          /* the first failure that a rollback went past */
} Batch;

static void batch_clear(Batch *batch)
{
    VECTOR_EACH (attempt, &batch->attempts)
        error_clear(&attempt->application.failure);
    free(batch->attempts.items);
    error_clear(&batch->left_out);
}
DEFINE_SCOPED(Batch, batch_clear)

static const Object *object_of(const Attempt *attempt)
{
    return attempt->application.step->object;
}

/* What a webhook knows of a deleted object may lag. */
static bool can_wait(const Attempt *attempt)
{
    const Error *failure = &attempt->application.failure;
    bool is_taken = failure->cause == CAUSE_DENIED || failure->cause == CAUSE_ALLOCATED;
    return kube_failure_will_pass(failure) || (attempt->has_way && is_taken);
}

/* Fails only for what is not the object's own failure. */
static bool try_once(Batch *batch, Attempt *attempt, Error *err)
{
    const Target *target = batch->plan->target;
    Error *failure = &attempt->application.failure;
    Milliseconds began = clock_now();
    AUTO(Json) live = application_try(batch->plan, &attempt->application);
    attempt->is_done = live != NULL;
    if (live)
        return readiness_note(target, batch->awaited, object_of(attempt), live, err);
    if (can_wait(attempt) && !batch->give_up_at)
        batch->give_up_at = began + target->timeout;
    if (can_wait(attempt) || !error_may_pass(failure))
        return true;
    error_move(err, failure);
    return object_name_in_error(object_of(attempt), err);
}

static const Attempt *first_put_off(const Batch *batch)
{
    VECTOR_EACH (attempt, &batch->attempts)
        if (!attempt->is_done && can_wait(attempt))
            return attempt;
    return NULL;
}

/* Each try behind a webhook that does not answer takes seconds, so a round can outlast the wait. */
static bool check_time(const Batch *batch, Error *err)
{
    const Attempt *late =
        batch->give_up_at && clock_now() >= batch->give_up_at ? first_put_off(batch) : NULL;
    if (!late)
        return true;
    AUTO(char) awaited = write_describe_trouble(object_of(late), &late->application.failure);
    return target_time_out(batch->plan->target, awaited, err);
}

static bool try_in_run(size_t index, void *argument, Error *err)
{
    Batch *batch = argument;
    return try_once(batch, &batch->run[index], err) && check_time(batch, err);
}

/* A rollback does all that it can, and succeeds if each object is at least there. */
static bool give_up(Batch *batch, Attempt *attempt, Error *failure, Error *err)
{
    object_name_in_error(object_of(attempt), failure);
    if (batch->plan->desired.purpose != PURPOSE_ROLL_BACK || error_may_pass(failure))
        return error_move(err, failure);
    attempt->is_done = true;
    if (failure->kind == ERROR_INVALID && attempt->application.exists)
        target_event(batch->plan->target, EVENT_WARNING, "NotRolledBack", "%s", failure->message);
    else if (!batch->left_out.message)
        error_move(&batch->left_out, failure);
    return true;
}

static bool make_way(Batch *batch, Attempt *attempt, Error *err)
{
    if (!application_make_way(batch->plan, &attempt->application, &attempt->has_way, err))
        return false;
    return !attempt->has_way || try_once(batch, attempt, err);
}

/* Deals with a failure that may not pass by itself. It may wait, so it is not run side by side. */
static bool settle(Batch *batch, Attempt *attempt, Error *err)
{
    SCOPED(Error) failure = {0};
    if (attempt->is_done)
        return true;
    if (can_wait(attempt))
        return execute_unblock(batch->plan, &attempt->application.failure, err);
    if (!attempt->has_way && !make_way(batch, attempt, &failure))
        return give_up(batch, attempt, &failure, err);
    if (attempt->is_done || can_wait(attempt))
        return true;
    return give_up(batch, attempt, &attempt->application.failure, err);
}

static bool try_again(Batch *batch, Attempt *attempt, Error *err)
{
    if (!try_once(batch, attempt, err) || !settle(batch, attempt, err))
        return false;
    return check_time(batch, err);
}

static bool apply_put_off(Batch *batch, Error *err)
{
    PollTimer timer = {0};
    for (const Attempt *first; (first = first_put_off(batch));) {
        if (!write_await(batch->plan->target, &timer, object_of(first), &first->application.failure,
                         err))
            return false;
        VECTOR_EACH (attempt, &batch->attempts)
            if (!attempt->is_done && !try_again(batch, attempt, err))
                return false;
    }
    return true;
}

static size_t run_length(const Attempt *first, size_t limit)
{
    size_t count = 1;
    while (count < limit &&
           text_equal(object_of(first + count)->ref.kind, object_of(first)->ref.kind))
        count++;
    return count;
}

/* What is in an object's way is deleted only once its write has shown that. */
bool apply_run(Plan *plan, Awaited *awaited, Error *err)
{
    SCOPED(Batch) batch = {.plan = plan, .awaited = awaited};
    VECTOR_EACH (step, &plan->changes.steps)
        if (step->wave == WAVE_APPLY && !step->makes_way)
            VECTOR_PUSH(&batch.attempts, (Attempt){.application = {.step = step}});
    for (size_t done = 0; done < batch.attempts.count;) {
        batch.run = batch.attempts.items + done;
        size_t count = run_length(batch.run, batch.attempts.count - done);
        if (!task_each(count, target_width(plan->target), try_in_run, &batch, err))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!settle(&batch, &batch.run[i], err))
                return false;
        done += count;
    }
    if (!apply_put_off(&batch, err))
        return false;
    return !batch.left_out.message || error_move(err, &batch.left_out);
}
