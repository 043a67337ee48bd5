#include "keelson/loop/confined.h"

#include <signal.h>
#include <string.h>

#include "keelson/base/file.h"
#include "keelson/base/text.h"

#ifdef KEELSON_SANITIZE
#define SHARES_STDERR true
#else
#define SHARES_STDERR false
#endif

static uint64_t starts;

Child *confined_start(size_t memory, Milliseconds timeout, Error *err)
{
    AUTO(char) program = file_beside_program(RENDER_PROGRAM, err);
    if (!program)
        return NULL;
    AUTO(char) bytes = text_format("%zu", memory);
    char *arguments[] = {program, memory ? "--memory" : NULL, bytes, NULL};
    char *environment[] = {NULL};
    starts++;
    return child_start(&(ChildCommand){.arguments = arguments,
                                       .environment = environment,
                                       .shares_stderr = SHARES_STDERR,
                                       .timeout = timeout},
                       err);
}

uint64_t confined_starts(void)
{
    return starts;
}

void confined_send(Child *child, FrameType type, const char *payload, size_t length)
{
    child_write(child, &(FrameHeader){type, (uint32_t)length}, sizeof(FrameHeader));
    child_write(child, payload, length);
}

bool confined_ran_out_of_memory(const Child *child)
{
    return child_exit(child).status == MEMORY_EXHAUSTED_STATUS;
}

static bool explain_exit(Child *child, Error *err)
{
    if (!child_await_exit(child, err))
        return false;
    ChildExit exit = child_exit(child);
    if (exit.signal == SIGXCPU)
        return error_set_kind(err, ERROR_LIMIT, "it passed its limit on CPU time");
    if (exit.signal)
        return error_set(err, "it crashed or was killed (%s)", strsignal(exit.signal));
    if (confined_ran_out_of_memory(child))
        return error_set_kind(err, ERROR_LIMIT, "it passed its memory limit");
    return error_set(err, "it ended early, with exit status %d", exit.status);
}

static bool receive(Child *child, Buffer *bytes, size_t length, Error *err)
{
    return child_read(child, bytes, length, err) &&
           (bytes->length == length || explain_exit(child, err));
}

bool confined_receive_header(Child *child, FrameHeader *header, Error *err)
{
    SCOPED(Buffer) bytes = {0};
    if (!receive(child, &bytes, sizeof *header, err))
        return false;
    memcpy(header, buffer_text(&bytes), sizeof *header);
    return true;
}

bool confined_receive_payload(Child *child, const FrameHeader *header, Buffer *payload, Error *err)
{
    return receive(child, payload, header->length, err);
}
