/* The keyed work queue. A key runs in one task at a time, and only `workers` tasks are active at
 * once; one that steps aside to wait does not count. Of the active, only one is large. */
#pragma once

#include <uthash.h>

#include "keelson/loop/task.h"
#include "state/job_heap.h"

typedef struct Queue Queue;

/* Among the jobs that are due, the first of these goes first. */
typedef enum {
    URGENCY_REPAIR,
    URGENCY_CHANGE,
    URGENCY_CHECK,
    URGENCY_COUNT,
} Urgency;

struct Job {
    char *key;
    Milliseconds due;     /* NEVER if nothing is asked of it */
    Milliseconds run_due; /* likewise, leaving aside queue_ask_look() */
    Milliseconds asked;   /* it is to see the cluster no older than this */
    int failures;         /* in a row */
    bool large;           /* it has needed the slot for large work once, and gets it from then on */
    bool has_large_slot;
    bool has_worker;
    bool running;
    bool only_looks; /* it runs for queue_ask_look() alone, and its outcome is ignored */
    bool dirty;      /* its inputs changed, and no run has begun since */
    bool unsettled;  /* its inputs changed, and no run has ended since */
    bool hurried;    /* queue_hurry() was called, and no run has begun since */
    bool woken;      /* job_wake() was called, and no pause has ended since */
    bool stalled;    /* it has no worker, and still holds its memory */
    bool was_slow;   /* it has stalled on a write in this run */
    int requests;    /* those under way */
    int writes;      /* those among them that write */
    Milliseconds turn_began;
    Milliseconds last_answer;   /* or when it began to wait for one */
    Milliseconds failing_since; /* 0, or when its runs began to end in trouble that should pass */
    uint64_t steady_version;    /* the work's; it goes back to 0 when anybody asks for a run */
    unsigned turn;              /* the work's too; it starts at another number for each key */
    void *kept;                 /* whatever the work keeps from one run to the next */
    WaitQueue interrupted;
    Queue *queue;
    JobHeap *heap; /* where it waits for its time, or NULL */
    size_t position;
    uint64_t ticket;
    UT_hash_handle hh;
};

typedef struct {
    bool failed;
    /* Until the next run; after a failure, the most that backing off may come to. NEVER with no
     * failure forgets the key. */
    Milliseconds delay;
} JobOutcome;

/* Set the first five members and zero the rest. */
struct Queue {
    JobOutcome (*work)(Job *job, void *argument);
    void *argument;
    size_t workers;
    void (*free_kept)(void *kept);              /* may be NULL if nothing is kept */
    bool (*is_short_of_memory)(void *argument); /* may be NULL if there is no limit */
    Job *jobs;
    JobHeap waiting[URGENCY_COUNT][2]; /* the small and the large */
    uint64_t tickets;
    VECTOR(Job *) active;
    size_t running;
    size_t stalled;
    Job *large;             /* the one that has the large slot */
    Milliseconds last_turn; /* when a worker was last taken or given up */
    WaitQueue changed;
    WaitQueue returning[2]; /* those that need a worker, and those that need the large slot too */
};

/* Asks for a run within `delay`. */
void queue_add(Queue *queue, const char *key, Milliseconds delay);
/* The same, ahead of all other jobs that are due. */
void queue_hurry(Queue *queue, const char *key, Milliseconds delay);
/* The same for a key whose inputs changed: also resets its back-off, and interrupts its pauses. */
void queue_mark_dirty(Queue *queue, const char *key, Milliseconds delay);
/* Asks for a short piece of work that leaves the job's schedule and back-off as they are. A run
 * that comes first takes its place. */
void queue_ask_look(Job *job, Milliseconds delay);
/* For a change that can wait for the next run: only resets `steady_version`. */
void queue_note_change(Queue *queue, const char *key);
/* Forgets a key. A run that is under way is dirty instead. */
void queue_drop(Queue *queue, const char *key);
/* Borrowed until the next wait; NULL if there is none. */
Job *queue_find(const Queue *queue, const char *key);
bool queue_is_unsettled(const Queue *queue, const char *key);
/* How many keys are due and wait for a worker. */
size_t queue_depth(const Queue *queue);

/* Runs jobs until the loop stops, and returns when the last has ended. */
void queue_run(Queue *queue);
void queue_clear(Queue *queue);

/* The rest is in workers.c. */

/* Makes an active job large. If another has the large slot, this fails with ERROR_CANCELLED: the
 * job is to end, so that it holds no memory while it waits, and its next run begins with the large
 * slot. */
bool job_grow(Job *job, Error *err);

/* Whether job_grow() has failed in this run. */
bool job_is_postponed(const Job *job);

/* Between these two, the job's worker is free for others. */
void job_step_aside(Job *job);
void job_return(Job *job);
/* job_step_aside() for a job that keeps a rendered chart in memory until it returns. */
void job_stall(Job *job);
/* Steps aside until the time has passed or job_wake() is called. Fails with ERROR_CANCELLED if the
 * key is dirty. */
bool job_pause(Job *job, Milliseconds duration, Error *err);
/* Ends the pause that is under way, or else the next one. */
void job_wake(Job *job);

/* Call these around each request. If the answer is slow while others wait, they get the job's
 * worker, and job_end_request() waits for another. */
void job_begin_request(Job *job, bool writes);
void job_end_request(Job *job, bool writes);
