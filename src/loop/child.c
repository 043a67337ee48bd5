#include "keelson/loop/child.h"

#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "keelson/loop/task.h"

enum {
    READ_STEP = 64 << 10
};

struct Child {
    uv_process_t process;
    uv_pipe_t input;
    uv_pipe_t output;
    int open_handles;
    bool running;
    bool output_ended;
    ChildExit exit;
    Buffer received;
    Milliseconds timeout;
    Milliseconds deadline;
    WaitQueue changed;
};

typedef struct {
    uv_write_t request;
    char bytes[];
} Write;

static void on_exit_of(uv_process_t *process, int64_t status, int signal)
{
    Child *child = process->data;
    child->running = false;
    child->exit = (ChildExit){(int)status, signal};
    wait_queue_wake(&child->changed);
}

Child *child_start(const ChildCommand *command, Error *err)
{
    AUTO(Child) child = NEW(Child);
    uv_pipe_init(uv_default_loop(), &child->input, 0);
    uv_pipe_init(uv_default_loop(), &child->output, 0);
    child->process.data = child->input.data = child->output.data = child;
    child->timeout = command->timeout;
    child->deadline = clock_now() + command->timeout;

    uv_stdio_container_t streams[] = {
        {UV_CREATE_PIPE | UV_READABLE_PIPE, {.stream = (uv_stream_t *)&child->input}},
        {UV_CREATE_PIPE | UV_WRITABLE_PIPE, {.stream = (uv_stream_t *)&child->output}},
        {command->shares_stderr ? UV_INHERIT_FD : UV_IGNORE, {.fd = STDERR_FILENO}},
    };
    if (command->reads_stderr) {
        streams[STDERR_FILENO] = streams[STDOUT_FILENO];
        streams[STDOUT_FILENO].flags = UV_IGNORE;
    }
    uv_process_options_t options = {
        .exit_cb = on_exit_of,
        .file = command->arguments[0],
        .args = command->arguments,
        .env = command->environment,
        .stdio = streams,
        .stdio_count = LENGTH(streams),
    };
    int status = uv_spawn(uv_default_loop(), &child->process, &options);
    if (status < 0) {
        error_set(err, "starting %s: %s", options.file, uv_strerror(status));
        return NULL;
    }
    child->running = true;
    return TAKE(child);
}

static void on_closed(uv_handle_t *handle)
{
    Child *child = handle->data;
    if (--child->open_handles > 0)
        return;
    buffer_clear(&child->received);
    free(child);
}

void child_free(Child *child)
{
    if (!child)
        return;
    if (child->running)
        uv_process_kill(&child->process, SIGKILL);
    while (child->running)
        wait_queue_drain(&child->changed);
    child->open_handles = 3;
    uv_close((uv_handle_t *)&child->process, on_closed);
    uv_close((uv_handle_t *)&child->input, on_closed);
    uv_close((uv_handle_t *)&child->output, on_closed);
}

static void on_written(uv_write_t *request, int status)
{
    (void)status;
    free(request);
}

void child_write(Child *child, const void *bytes, size_t length)
{
    if (!length)
        return;
    Write *write = memory_new(sizeof *write + length);
    uv_buf_t buffer = {memcpy(write->bytes, bytes, length), length};
    if (uv_write(&write->request, (uv_stream_t *)&child->input, &buffer, 1, on_written) < 0)
        free(write);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    *buffer = uv_buf_init(buffer_reserve(&((Child *)handle->data)->received, READ_STEP), READ_STEP);
}

/* Reads one step and stops, so that a child cannot fill memory faster than its task takes it. */
static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    Child *child = stream->data;
    if (count < 0)
        child->output_ended = true;
    else
        buffer_commit(&child->received, (size_t)count);
    uv_read_stop(stream);
    wait_queue_wake(&child->changed);
}

static bool await_change(Child *child, Error *err)
{
    if (clock_now() >= child->deadline)
        return error_set_kind(err, ERROR_LIMIT, "it ran past the time limit of %d seconds",
                              (int)(child->timeout / SECONDS(1)));
    return wait_queue_wait(&child->changed, child->deadline, err);
}

bool child_read(Child *child, Buffer *out, size_t length, Error *err)
{
    for (;;) {
        size_t step = child->received.length < length ? child->received.length : length;
        buffer_append(out, child->received.data, step);
        buffer_drop_front(&child->received, step);
        length -= step;
        if (length == 0 || child->output_ended)
            return true;
        uv_read_start((uv_stream_t *)&child->output, on_allocate, on_read);
        if (!await_change(child, err))
            return false;
    }
}

bool child_await_exit(Child *child, Error *err)
{
    while (child->running)
        if (!await_change(child, err))
            return false;
    return true;
}

ChildExit child_exit(const Child *child)
{
    return child->exit;
}
