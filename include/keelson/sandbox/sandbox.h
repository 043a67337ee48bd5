/* Confinement for code that parses untrusted charts.
 *
 * A confined process can read its standard input, write its standard output and error, and use
 * memory, clocks and random numbers. Every other system call fails with EPERM. Past the memory
 * limit it exits with MEMORY_EXHAUSTED_STATUS; past the time limit it dies of SIGXCPU. */
#pragma once

#include "keelson/base/buffer.h"
#include "keelson/base/error.h"

/* A lower limit that the process has inherited stays. */
enum {
    SANDBOX_MEMORY_LIMIT = 1 << 30, /* bytes */
    SANDBOX_CPU_SECONDS = 20,
};

/* Confines this process for good, and closes its other descriptors. It must have one thread, and
 * must leave by _exit(). After a failure, nothing untrusted may be parsed.
 * Its heap and stack may then grow by `memory` bytes together. */
bool sandbox_enter(size_t memory, Error *err);

/* Appends its result to `out`. */
typedef bool SandboxWork(void *context, Buffer *out, Error *err);

/* Does the work in a confined copy of this process, and brings back its result or its error. A
 * crash or a limit is an error too. */
bool sandbox_call(SandboxWork *work, void *context, Buffer *out, Error *err);

/* Writes all the bytes to standard output, or exits: nobody is left to tell. */
void sandbox_send(const void *bytes, size_t length);
