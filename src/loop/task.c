#include "keelson/loop/task.h"

#include <utlist.h>
#include <uv.h>

#include "fiber.h"
#include "scheduler.h"

struct Task {
    Fiber *fiber;
    uv_timer_t timer;
    WaitQueue *queue; /* where it waits, or NULL while it is ready or running */
    bool cancellable;
    Task *prev, *next;         /* in `queue`, or among the ready */
    Task *all_prev, *all_next; /* among all */
};

static struct {
    uv_idle_t idle;
    Task *all;
    Task *ready;
    Task *current;
    bool stopping;
} scheduler;

static void free_task(uv_handle_t *timer)
{
    free(timer->data);
}

static void finish(Task *task)
{
    fiber_free(task->fiber);
    DL_DELETE2(scheduler.all, task, all_prev, all_next);
    uv_close((uv_handle_t *)&task->timer, free_task);
    if (!scheduler.all)
        uv_stop(uv_default_loop());
}

/* Tasks that become ready meanwhile run in the next turn, so that I/O is never starved. */
static void run_ready(uv_idle_t *idle)
{
    Task *batch = TAKE(scheduler.ready);
    uv_idle_stop(idle);
    while (batch) {
        Task *task = batch;
        batch = task->next;
        scheduler.current = task;
        bool returned = fiber_resume(task->fiber);
        scheduler.current = NULL;
        if (returned)
            finish(task);
    }
}

static void make_ready(Task *task)
{
    if (task->queue)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the task is known to be in the list
        DL_DELETE(task->queue->waiters, task);
    task->queue = NULL;
    uv_timer_stop(&task->timer);
    DL_APPEND(scheduler.ready, task);
    uv_idle_start(&scheduler.idle, run_ready);
}

void task_start(TaskFunction *function, void *argument)
{
    Task *task = NEW(Task);
    task->fiber = fiber_new(function, argument);
    uv_timer_init(uv_default_loop(), &task->timer);
    task->timer.data = task;
    DL_APPEND2(scheduler.all, task, all_prev, all_next);
    make_ready(task);
}

void scheduler_run(TaskFunction *function, void *argument)
{
    loop_resume();
    uv_idle_init(uv_default_loop(), &scheduler.idle);
    task_start(function, argument);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    uv_close((uv_handle_t *)&scheduler.idle, NULL);
}

void loop_stop(void)
{
    scheduler.stopping = true;
    for (Task *task = scheduler.all; task; task = task->all_next)
        if (task->queue && task->cancellable)
            make_ready(task);
}

void loop_resume(void)
{
    scheduler.stopping = false;
}

bool loop_is_stopping(void)
{
    return scheduler.stopping;
}

static void on_deadline(uv_timer_t *timer)
{
    make_ready(timer->data);
}

static void park(WaitQueue *queue, Milliseconds deadline, bool cancellable)
{
    Task *task = scheduler.current;
    task->queue = queue;
    task->cancellable = cancellable;
    DL_APPEND(queue->waiters, task);
    if (deadline != NEVER) {
        Milliseconds left = deadline - clock_now();
        uv_update_time(uv_default_loop());
        uv_timer_start(&task->timer, on_deadline, left > 0 ? (uint64_t)left + 1 : 0, 0);
    }
    fiber_yield();
}

bool wait_queue_wait(WaitQueue *queue, Milliseconds deadline, Error *err)
{
    if (!scheduler.stopping)
        park(queue, deadline, true);
    return !scheduler.stopping || error_set_kind(err, ERROR_CANCELLED, "interrupted");
}

void wait_queue_drain(WaitQueue *queue)
{
    park(queue, NEVER, false);
}

void wait_queue_wake(WaitQueue *queue)
{
    while (queue->waiters)
        make_ready(queue->waiters);
}

void wait_queue_wake_one(WaitQueue *queue)
{
    if (queue->waiters)
        make_ready(queue->waiters);
}

bool task_sleep(Milliseconds duration, Error *err)
{
    WaitQueue nobody = {0};
    return wait_queue_wait(&nobody, clock_now() + duration, err);
}

typedef struct {
    TaskFunction *function;
    void *argument;
    WaitQueue done;
} Offload;

static void run_offloaded(uv_work_t *work)
{
    Offload *offload = work->data;
    offload->function(offload->argument);
}

static void on_offloaded(uv_work_t *work, int status)
{
    (void)status;
    wait_queue_wake(&((Offload *)work->data)->done);
}

void task_offload(TaskFunction *function, void *argument)
{
    Offload offload = {function, argument, {0}};
    uv_work_t work = {.data = &offload};
    uv_queue_work(uv_default_loop(), &work, run_offloaded, on_offloaded);
    wait_queue_drain(&offload.done);
}
