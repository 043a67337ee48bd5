/* libuv would fork, and copying the page tables of a large heap takes longer than most children
 * run.
 */
#include "keelson/loop/child.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "keelson/loop/task.h"

enum {
    READ_STEP = 64 << 10
};

struct Child {
    pid_t pid;
    uv_signal_t ended; /* of any child */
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

static void on_any_exit(uv_signal_t *handle, int number)
{
    (void)number;
    Child *child = handle->data;
    int status = 0;
    if (!child->running || waitpid(child->pid, &status, WNOHANG) != child->pid)
        return;
    child->running = false;
    child->exit = (ChildExit){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                              .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    wait_queue_wake(&child->changed);
}

/* Returns 0, or an errno. */
static int spawn(const ChildCommand *command, int input, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    if (posix_spawn_file_actions_init(&actions) != 0 || posix_spawnattr_init(&attributes) != 0)
        memory_exhausted();
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int read_one = command->reads_stderr ? STDERR_FILENO : STDOUT_FILENO;
    int other = command->reads_stderr ? STDOUT_FILENO : STDERR_FILENO;
    if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output, read_one) != 0 ||
        (!command->shares_stderr &&
         posix_spawn_file_actions_addopen(&actions, other, "/dev/null", O_WRONLY, 0) != 0))
        memory_exhausted();
    int status = posix_spawnp(pid, command->arguments[0], &actions, &attributes, command->arguments,
                              command->environment ? command->environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return status;
}

/* Gives the child's end, or -1. */
static int open_stream(uv_pipe_t *stream)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    uv_pipe_open(stream, ends[0]);
    return ends[1];
}

Child *child_start(const ChildCommand *command, Error *err)
{
    AUTO(Child) child = NEW(Child);
    uv_pipe_init(uv_default_loop(), &child->input, 0);
    uv_pipe_init(uv_default_loop(), &child->output, 0);
    uv_signal_init(uv_default_loop(), &child->ended);
    child->ended.data = child->input.data = child->output.data = child;
    child->timeout = command->timeout;
    child->deadline = clock_now() + command->timeout;

    uv_signal_start(&child->ended, on_any_exit, SIGCHLD);
    int ends[] = {open_stream(&child->input), open_stream(&child->output)};
    int status = ends[0] < 0 || ends[1] < 0 ? errno : spawn(command, ends[0], ends[1], &child->pid);
    uv_os_fd_t own_end = -1;
    if (command->has_no_input && uv_fileno((uv_handle_t *)&child->input, &own_end) == 0)
        shutdown(own_end, SHUT_WR);
    for (size_t i = 0; i < LENGTH(ends); i++)
        if (ends[i] >= 0)
            close(ends[i]);
    if (status != 0) {
        error_set(err, "starting %s: %s", command->arguments[0], uv_strerror(-status));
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
        kill(child->pid, SIGKILL);
    while (child->running)
        wait_queue_drain(&child->changed);
    child->open_handles = 3;
    uv_close((uv_handle_t *)&child->ended, on_closed);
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
