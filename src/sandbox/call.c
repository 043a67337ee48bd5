/* The copy writes its result or its message to a pipe, and its exit status says which it was. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keelson/sandbox/sandbox.h"

enum {
    STATUS_FIRST_ERROR_KIND = 100,
    STEP = 256 << 10,
};

void sandbox_send(const void *bytes, size_t length)
{
    for (const char *rest = bytes; length > 0;) {
        ssize_t count = write(STDOUT_FILENO, rest, length);
        if (count < 0)
            _exit(EXIT_FAILURE);
        rest += count;
        length -= (size_t)count;
    }
}

static _Noreturn void work_confined(SandboxWork *work, void *context, int pipe_end)
{
    Buffer out = {0};
    Error err = {0};
    if (dup2(pipe_end, STDOUT_FILENO) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        _exit(EXIT_FAILURE);
    close(STDIN_FILENO);
    if (sandbox_enter(SANDBOX_MEMORY_LIMIT, &err) && work(context, &out, &err)) {
        sandbox_send(out.data, out.length);
        _exit(EXIT_SUCCESS);
    }
    sandbox_send(err.message, strlen(err.message));
    _exit(STATUS_FIRST_ERROR_KIND + (int)err.kind);
}

static void receive(int pipe_end, Buffer *out)
{
    for (ssize_t count; out->length <= SANDBOX_MEMORY_LIMIT &&
                        (count = read(pipe_end, buffer_reserve(out, STEP), STEP)) > 0;)
        buffer_commit(out, (size_t)count);
    buffer_commit(out, 0);
}

static bool explain(int status, const char *message, Error *err)
{
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (code >= STATUS_FIRST_ERROR_KIND && code <= STATUS_FIRST_ERROR_KIND + ERROR_CANCELLED)
        return error_set_kind(err, code - STATUS_FIRST_ERROR_KIND, "%s", message);
    if (code == MEMORY_EXHAUSTED_STATUS)
        return error_set_kind(err, ERROR_LIMIT,
                              "the chart needs more than the memory limit of %d MiB",
                              SANDBOX_MEMORY_LIMIT >> 20);
    if (code)
        return error_set(err, "the renderer crashed, with exit status %d", code);
    if (WTERMSIG(status) != SIGXCPU)
        return error_set(err, "the renderer crashed: %s", strsignal(WTERMSIG(status)));

    struct rlimit inherited = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_CPU, &inherited);
    int seconds =
        inherited.rlim_cur < SANDBOX_CPU_SECONDS ? (int)inherited.rlim_cur : SANDBOX_CPU_SECONDS;
    return error_set_kind(err, ERROR_LIMIT, "the chart needs more than the CPU time limit of %d s",
                          seconds);
}

bool sandbox_call(SandboxWork *work, void *context, Buffer *out, Error *err)
{
    int ends[2];
    if (signal(SIGCHLD, SIG_DFL) == SIG_ERR || pipe(ends) != 0)
        return error_set(err, "cannot start the renderer: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0)
        work_confined(work, context, ends[1]);
    int fork_error = errno;
    close(ends[1]);
    size_t start = out->length;
    receive(ends[0], out);
    close(ends[0]);

    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return error_set(err, "cannot run the renderer: %s",
                         strerror(child < 0 ? fork_error : errno));
    if (status == 0)
        return true;
    explain(status, buffer_text(out) + start, err);
    buffer_truncate(out, start);
    return false;
}
