/* keelson-cluster: the subcommands that `keelson` hands over because they talk to a cluster. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "invocation.h"
#include "keelson/loop/task.h"

enum {
    MESSAGE_LIMIT = 16 << 10,
    /* Left to itself the allocator raises this after a large free, and then keeps such memory. */
    MMAP_THRESHOLD = 256 << 10,
};

static const struct {
    const char *name;
    bool (*run)(Invocation *call, Error *err);
} commands[] = {
    {"run", command_run},
    {"plan", command_plan},
    {"crds", command_crds},
    {"restore", command_restore},
    {"status", command_status},
    {"history", command_history},
    {"diff", command_diff},
    {"tree", command_tree},
    {"logs", command_logs},
    {"rollback", command_rollback},
    {"suspend", command_suspend},
    {"resume", command_resume},
    {"reconcile", command_reconcile},
    {"rotate", command_rotate},
    {"approve", command_approve},
    {"test", command_test},
    {"import", command_import},
    {"completion", command_completion},
};

static bool dispatch(Invocation *call, Error *err)
{
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (text_equal(call->argv[0], commands[i].name))
            return commands[i].run(call, err);
    return error_set(err, "this program is a part of `keelson`; see `keelson --help`");
}

static void run_command(void *argument)
{
    Invocation *call = argument;
    SCOPED(Error) err = {0};
    bool succeeded = dispatch(call, &err);
    if (fflush(stdout) != 0 && succeeded)
        succeeded = error_set(&err, "cannot write the output: %s", strerror(errno));
    if (!succeeded && err.message) {
        AUTO(char) message = text_printable(err.message, MESSAGE_LIMIT);
        fprintf(stderr, "keelson: %s\n", message);
        call->exit_status = EXIT_FAILURE;
    }
    text_list_clear(&call->operands);
    kube_free(call->kube);
}

int main(int argc, char **argv)
{
    mallopt(M_ARENA_MAX, 1);
    if (text_equal(argv[argc > 0], "run"))
        mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    Invocation call = {.argc = argc - 1, .argv = argv + 1};
    loop_run(run_command, &call);
    return call.exit_status;
}
