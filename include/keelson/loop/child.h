/* Child processes with pipes on their standard input and output. */
#pragma once

#include "keelson/base/buffer.h"
#include "keelson/base/clock.h"

typedef struct Child Child;

typedef struct {
    char **arguments;     /* ends with NULL; the first is the program, looked up on PATH */
    char **environment;   /* ends with NULL */
    bool shares_stderr;   /* else its standard error is discarded */
    Milliseconds timeout; /* for its whole life; past it, waits fail with ERROR_LIMIT */
    bool reads_stderr;    /* child_read() gives that, and its standard output is discarded */
    bool has_no_input;    /* its standard input is empty */
} ChildCommand;

Child *child_start(const ChildCommand *command, Error *err);
/* Kills the child if it still runs. */
void child_free(Child *child);
DEFINE_AUTO(Child, child_free)

/* Queues a copy of the bytes. If the child has gone, reading tells. */
void child_write(Child *child, const void *bytes, size_t length);
/* Appends `length` bytes to `out`, or fewer if the output ends first. */
bool child_read(Child *child, Buffer *out, size_t length, Error *err);

typedef struct {
    int status;
    int signal; /* 0 unless one ended it */
} ChildExit;

bool child_await_exit(Child *child, Error *err);
/* Zeroed while it runs. */
ChildExit child_exit(const Child *child);
