#include "state/queue.h"

#include "keelson/base/text.h"
#include "state/workers.h"

#define FIRST_BACKOFF ((Milliseconds)500)
/* How often to look for a worker to reclaim, while some job waits for one. */
#define RECLAIM_PERIOD ((Milliseconds)50)

enum {
    DOUBLING_LIMIT = 20
};

Job *queue_find(const Queue *queue, const char *key)
{
    Job *job = NULL;
    HASH_FIND_STR(queue->jobs, key, job);
    return job;
}

static Job *find_or_add(Queue *queue, const char *key)
{
    Job *job = queue_find(queue, key);
    if (job)
        return job;
    job = NEW(Job);
    *job = (Job){.key = text_copy(key),
                 .due = NEVER,
                 .run_due = NEVER,
                 .turn = HASH_COUNT(queue->jobs),
                 .queue = queue};
    HASH_ADD_KEYPTR(hh, queue->jobs, job->key, strlen(job->key), job);
    return job;
}

static Urgency urgency_of(const Job *job)
{
    if (job->hurried)
        return URGENCY_REPAIR;
    return job->dirty ? URGENCY_CHANGE : URGENCY_CHECK;
}

static void set_due(Job *job, Milliseconds due)
{
    Queue *queue = job->queue;
    job_heap_remove(job);
    if (due < job->due) {
        job->due = due;
        job->ticket = queue->tickets++;
    }
    if (!job->running)
        job_heap_add(&queue->waiting[urgency_of(job)][job->large], job);
    wait_queue_wake(&queue->changed);
}

static void schedule(Job *job, Milliseconds delay)
{
    job->asked = clock_now();
    if (job->asked + delay < job->run_due)
        job->run_due = job->asked + delay;
    set_due(job, job->run_due);
}

static void ask_for_run(Job *job, Milliseconds delay)
{
    job->steady_version = 0;
    schedule(job, delay);
}

void queue_add(Queue *queue, const char *key, Milliseconds delay)
{
    ask_for_run(find_or_add(queue, key), delay);
}

void queue_hurry(Queue *queue, const char *key, Milliseconds delay)
{
    Job *job = find_or_add(queue, key);
    job->hurried = true;
    ask_for_run(job, delay);
}

void queue_mark_dirty(Queue *queue, const char *key, Milliseconds delay)
{
    Job *job = find_or_add(queue, key);
    job->failures = 0;
    job->failing_since = 0;
    job->dirty = job->unsettled = true;
    ask_for_run(job, delay);
    wait_queue_wake(&job->interrupted);
}

void queue_ask_look(Job *job, Milliseconds delay)
{
    set_due(job, clock_now() + delay);
}

void queue_note_change(Queue *queue, const char *key)
{
    Job *job = queue_find(queue, key);
    if (job)
        job->steady_version = 0;
}

bool queue_is_unsettled(const Queue *queue, const char *key)
{
    const Job *job = queue_find(queue, key);
    return job && job->unsettled;
}

size_t queue_depth(const Queue *queue)
{
    size_t depth = 0;
    Milliseconds now = clock_now();
    for (const Job *job = queue->jobs; job; job = job->hh.next)
        depth += !job->running && job->due <= now;
    return depth;
}

static void job_free(Job *job)
{
    if (job->kept)
        job->queue->free_kept(job->kept);
    free(job->key);
    free(job);
}

void queue_drop(Queue *queue, const char *key)
{
    Job *job = queue_find(queue, key);
    if (job && job->running) {
        queue_mark_dirty(queue, key, 0);
    } else if (job) {
        job_heap_remove(job);
        HASH_DEL(queue->jobs, job);
        job_free(job);
    }
}

static void take_outcome(Job *job, JobOutcome outcome)
{
    Milliseconds backoff = FIRST_BACKOFF
                           << (job->failures < DOUBLING_LIMIT ? job->failures : DOUBLING_LIMIT);
    if (outcome.failed && backoff < outcome.delay)
        outcome.delay = backoff;
    job->failures = outcome.failed && !job->dirty ? job->failures + 1 : 0;
    job->unsettled = job->dirty;
    if (outcome.delay != NEVER)
        schedule(job, outcome.delay);
}

static void run_job(void *argument)
{
    Job *job = argument;
    Queue *queue = job->queue;
    JobOutcome outcome = queue->work(job, queue->argument);
    if (!job->only_looks)
        take_outcome(job, outcome);
    job->running = job->was_slow = false;
    queue->running--;
    job_step_aside(job);
    if (job->run_due != NEVER)
        set_due(job, job->run_due);
    else
        queue_drop(queue, job->key);
}

static void start(Job *job)
{
    job_heap_remove(job);
    job->only_looks = job->run_due > clock_now();
    if (!job->only_looks) {
        job->asked = job->asked > job->run_due ? job->asked : job->run_due;
        job->run_due = NEVER;
        job->dirty = job->hurried = false;
    }
    job->due = NEVER;
    job->running = true;
    workers_assign(job);
    job->queue->running++;
    task_start(run_job, job);
}

/* What the first jobs of the heaps come to. */
typedef struct {
    Job *startable;
    bool wants_worker;
    bool wants_large_slot;
    Milliseconds next_due;
} Demand;

static Demand survey(const Queue *queue, Milliseconds now)
{
    Demand demand = {.wants_worker = queue->returning[false].waiters != NULL,
                     .wants_large_slot = queue->returning[true].waiters != NULL,
                     .next_due = NEVER};
    for (Urgency urgency = 0; urgency < URGENCY_COUNT && !demand.startable; urgency++) {
        for (size_t large = 0; large < LENGTH(queue->waiting[urgency]); large++) {
            Job *job = job_heap_first(&queue->waiting[urgency][large]);
            if (!job)
                continue;
            if (job->due > now)
                demand.next_due = job->due < demand.next_due ? job->due : demand.next_due;
            else if (!workers_can_start(job))
                *(large ? &demand.wants_large_slot : &demand.wants_worker) = true;
            else if (!demand.startable || job->due < demand.startable->due)
                demand.startable = job;
        }
    }
    return demand;
}

void queue_run(Queue *queue)
{
    while (!loop_is_stopping()) {
        Milliseconds now = clock_now();
        Demand demand = survey(queue, now);
        bool is_pressed = demand.wants_worker || demand.wants_large_slot;
        if (demand.startable)
            start(demand.startable);
        else if (is_pressed && workers_reclaim(queue, demand.wants_large_slot))
            task_sleep(0, NULL); /* a job that was waiting to return goes first */
        else
            wait_queue_wait(&queue->changed, is_pressed ? now + RECLAIM_PERIOD : demand.next_due,
                            NULL);
    }
    while (queue->running)
        wait_queue_drain(&queue->changed);
}

void queue_clear(Queue *queue)
{
    Job *job = queue->jobs;
    HASH_CLEAR(hh, queue->jobs);
    while (job) {
        Job *next = job->hh.next;
        job_free(job);
        job = next;
    }
    for (Urgency urgency = 0; urgency < URGENCY_COUNT; urgency++)
        for (size_t large = 0; large < LENGTH(queue->waiting[urgency]); large++)
            free(TAKE(queue->waiting[urgency][large]).items);
    free(TAKE(queue->active).items);
}
