/* Who has a worker, and the slot for large work. */
#include "state/workers.h"

/* A write that takes this long is probably held by a webhook. Once that has been seen, the job's
 * further writes are expected to be as slow. */
#define SLOW_WRITE ((Milliseconds)500)
#define SLOW_WRITE_AGAIN ((Milliseconds)50)
#define LONGEST_TURN SECONDS(5)

enum {
    /* A stalled job keeps its memory and its connections, so their number is bounded. */
    STALLED_PER_WORKER = 16
};

static bool needs_large_slot(const Job *job)
{
    return job->large && !job->has_large_slot;
}

static bool has_room_for(const Job *job)
{
    const Queue *queue = job->queue;
    return queue->active.count < queue->workers && !(needs_large_slot(job) && queue->large);
}

static bool is_short_of_memory(const Queue *queue)
{
    return queue->is_short_of_memory && queue->is_short_of_memory(queue->argument);
}

/* A few are let pass in any case, since they cannot be what has taken the memory. */
static bool stalled_hold_too_much(const Queue *queue)
{
    return queue->stalled >= queue->workers && is_short_of_memory(queue);
}

bool workers_can_start(const Job *job)
{
    return has_room_for(job) && !stalled_hold_too_much(job->queue);
}

static void take_large_slot(Job *job)
{
    job->has_large_slot = true;
    job->queue->large = job;
}

bool job_grow(Job *job, Error *err)
{
    job->large = true;
    if (!job->has_large_slot && job->queue->large)
        return error_set_kind(err, ERROR_CANCELLED, "another large release is under way");
    take_large_slot(job);
    return true;
}

bool job_is_postponed(const Job *job)
{
    return needs_large_slot(job);
}

void workers_assign(Job *job)
{
    Queue *queue = job->queue;
    VECTOR_PUSH(&queue->active, job);
    job->has_worker = true;
    if (job->large)
        take_large_slot(job);
    queue->stalled -= TAKE(job->stalled);
    queue->last_turn = job->turn_began = clock_now();
}

/* Those that hold memory go first. */
static void offer_room(Queue *queue)
{
    if (queue->active.count < queue->workers) {
        if (!queue->large)
            wait_queue_wake_one(&queue->returning[true]);
        wait_queue_wake_one(&queue->returning[false]);
    }
    wait_queue_wake(&queue->changed);
}

static void give_up_worker(Job *job)
{
    Queue *queue = job->queue;
    VECTOR_EACH (active, &queue->active) {
        if (*active == job) {
            VECTOR_REMOVE(&queue->active, active);
            break;
        }
    }
    job->has_worker = false;
    queue->last_turn = clock_now();
    offer_room(queue);
}

void job_step_aside(Job *job)
{
    if (TAKE(job->has_large_slot))
        job->queue->large = NULL;
    job->queue->stalled -= TAKE(job->stalled);
    give_up_worker(job);
}

void job_stall(Job *job)
{
    job_step_aside(job);
    job->stalled = true;
    job->queue->stalled++;
}

/* Several tasks of one job may come here at once. */
void job_return(Job *job)
{
    Queue *queue = job->queue;
    while (!job->has_worker && !has_room_for(job)) {
        wait_queue_wake(&queue->changed);
        if (!wait_queue_wait(&queue->returning[needs_large_slot(job)], NEVER, NULL))
            break;
    }
    if (!job->has_worker)
        workers_assign(job);
    offer_room(queue);
}

bool job_pause(Job *job, Milliseconds duration, Error *err)
{
    job_step_aside(job);
    bool waited =
        job->dirty || job->woken || wait_queue_wait(&job->interrupted, clock_now() + duration, err);
    job_return(job);
    job->woken = false;
    return waited &&
           (!job->dirty || error_set_kind(err, ERROR_CANCELLED, "its inputs have changed"));
}

void job_wake(Job *job)
{
    job->woken = true;
    wait_queue_wake(&job->interrupted);
}

void job_begin_request(Job *job, bool writes)
{
    if (!job->requests++)
        job->last_answer = clock_now();
    job->writes += writes;
}

void job_end_request(Job *job, bool writes)
{
    job->requests--;
    job->writes -= writes;
    job->last_answer = clock_now();
    if (job->stalled)
        job_return(job);
}

static bool has_slow_write(const Job *job, Milliseconds now)
{
    return job->writes && now - job->last_answer >= (job->was_slow ? SLOW_WRITE_AGAIN : SLOW_WRITE);
}

/* The large slot stands for memory that the job goes on holding, so it is taken only from one that
 * is not getting anywhere. */
static bool reclaim_large_slot(Queue *queue, Milliseconds now)
{
    Job *job = queue->large;
    if (!job || !job->requests || now - job->last_answer < LONGEST_TURN ||
        is_short_of_memory(queue))
        return false;
    job_stall(job);
    return true;
}

static bool reclaim_worker(Queue *queue, Milliseconds now)
{
    VECTOR_EACH (active, &queue->active) {
        Job *job = *active;
        if (!job->requests || !(has_slow_write(job, now) || now - job->turn_began >= LONGEST_TURN))
            continue;
        job->was_slow |= has_slow_write(job, now);
        job->stalled = true;
        queue->stalled++;
        give_up_worker(job);
        return true;
    }
    return false;
}

bool workers_reclaim(Queue *queue, bool wants_large_slot)
{
    Milliseconds now = clock_now();
    if (queue->stalled >= queue->workers * STALLED_PER_WORKER || stalled_hold_too_much(queue))
        return false;
    if (wants_large_slot && reclaim_large_slot(queue, now))
        return true;
    return queue->active.count >= queue->workers && reclaim_worker(queue, now);
}
