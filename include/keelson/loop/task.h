/* Stackful coroutines on the process's one libuv loop.
 *
 * A task runs until it waits, so code between two waits needs no locks; but anything shared may
 * have changed, or been freed, after one. Every function in this folder and above that talks to the
 * outside waits, and may only be called from a task. */
#pragma once

#include "keelson/base/clock.h"

typedef struct Task Task;
typedef void TaskFunction(void *argument);

/* Runs `function` as the first task, and returns when all tasks have ended. SIGTERM and SIGINT call
 * loop_stop(). */
void loop_run(TaskFunction *function, void *argument);
/* Makes every wait, now and later, fail with ERROR_CANCELLED, so that all tasks unwind. */
void loop_stop(void);
bool loop_is_stopping(void);
/* Lets waits work again, for the last task's last words. */
void loop_resume(void);

/* The new task first runs when the caller waits. */
void task_start(TaskFunction *function, void *argument);
bool task_sleep(Milliseconds duration, Error *err);
/* Runs CPU-heavy work on a thread, and waits for it. It must touch nothing that other tasks do. */
void task_offload(TaskFunction *function, void *argument);

typedef bool TaskStep(size_t index, void *argument, Error *err);
/* Calls `step` for each index below `count`, `width` at a time. After a failure no further step
 * starts, and the error of the lowest index is returned. */
bool task_each(size_t count, size_t width, TaskStep *step, void *argument, Error *err);
typedef bool TaskPart(void *argument, Error *err);

/* Runs the parts, which end with NULL, side by side. It fails as task_each() does. */
bool task_together(TaskPart *const *parts, void *argument, Error *err);
/* How many processors this process may use, for steps that each keep a child busy. */
size_t task_processors(void);

/* Where tasks wait for something to change. Zeroed means ready for use. */
typedef struct {
    Task *waiters;
} WaitQueue;

/* Waits for a wake-up or the deadline; the caller then looks again at what it waits for. Fails only
 * when the loop is stopping. */
bool wait_queue_wait(WaitQueue *queue, Milliseconds deadline, Error *err);
/* Waits for a wake-up even when the loop is stopping: for clean-up that is sure to end. */
void wait_queue_drain(WaitQueue *queue);
/* May be called from outside a task; the waiters run later, from the loop. */
void wait_queue_wake(WaitQueue *queue);
void wait_queue_wake_one(WaitQueue *queue);
