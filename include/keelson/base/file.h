/* Whole files, and the programs that sit beside this one. */
#pragma once

#include "keelson/base/buffer.h"
#include "keelson/base/error.h"

/* Appends the file to `out`; "-" is standard input. Fails with ERROR_LIMIT past `limit` bytes. */
bool file_read(Buffer *out, const char *path, size_t limit, Error *err);
/* The path of `name` in the directory of the running program. */
char *file_beside_program(const char *name, Error *err);
