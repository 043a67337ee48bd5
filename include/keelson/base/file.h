/* Whole files, and the programs that sit beside this one. */
#pragma once

#include <sys/types.h>

#include "keelson/base/buffer.h"
#include "keelson/base/error.h"

/* Appends the file to `out`; "-" is standard input. Fails with ERROR_LIMIT past `limit` bytes. */
bool file_read(Buffer *out, const char *path, size_t limit, Error *err);
/* The path of `name` in the directory of the running program. */
char *file_beside_program(const char *name, Error *err);
/* Makes the folder, and those above it. `errno` says why, if it cannot. */
bool file_make_folders(const char *folder, mode_t mode);
/* Writes a file that must not exist yet. */
bool file_create(const char *path, const Buffer *content, Error *err);
