#include <uv.h>

#include "keelson/loop/task.h"

typedef struct {
    TaskStep *step;
    void *argument;
    size_t count;
    size_t next;
    size_t running;
    size_t failed_at; /* `count` while none has failed */
    Error failure;
    WaitQueue done;
} Batch;

static void take_steps(void *argument)
{
    Batch *batch = argument;
    while (batch->next < batch->count && batch->failed_at == batch->count) {
        size_t index = batch->next++;
        SCOPED(Error) err = {0};
        if (!batch->step(index, batch->argument, &err) && index < batch->failed_at) {
            batch->failed_at = index;
            error_move(&batch->failure, &err);
        }
    }
    if (--batch->running == 0)
        wait_queue_wake(&batch->done);
}

bool task_each(size_t count, size_t width, TaskStep *step, void *argument, Error *err)
{
    Batch batch = {step, argument, count, .running = 1, .failed_at = count};
    for (; batch.running < width && batch.running < count; batch.running++)
        task_start(take_steps, &batch);
    take_steps(&batch);
    while (batch.running)
        wait_queue_drain(&batch.done);

    SCOPED(Error) failure = batch.failure;
    return batch.failed_at == count || error_move(err, &failure);
}

typedef struct {
    TaskPart *const *parts;
    void *argument;
} Parts;

static bool run_part(size_t index, void *argument, Error *err)
{
    const Parts *parts = argument;
    return parts->parts[index](parts->argument, err);
}

bool task_together(TaskPart *const *parts, void *argument, Error *err)
{
    size_t count = 0;
    while (parts[count])
        count++;
    return task_each(count, count, run_part, &(Parts){parts, argument}, err);
}

size_t task_processors(void)
{
    return uv_available_parallelism();
}
