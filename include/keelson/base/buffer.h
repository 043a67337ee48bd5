/* A growable run of bytes. A zeroed Buffer is empty. Once anything has been appended, `data` is
 * followed by a NUL that `length` does not count; the bytes themselves may include NULs. Code that
 * fills a buffer from untrusted input checks `length` against its own limit. */
#pragma once

#include <stdarg.h>

#include "keelson/base/memory.h"

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_append_byte(Buffer *buffer, char byte);
void buffer_printf(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Makes room for `extra` bytes and returns where they go; buffer_commit() counts those written. */
char *buffer_reserve(Buffer *buffer, size_t extra);
void buffer_commit(Buffer *buffer, size_t written);

void buffer_truncate(Buffer *buffer, size_t length);
void buffer_drop_front(Buffer *buffer, size_t count);

/* The content as a C string, never NULL. Borrowed. */
const char *buffer_text(const Buffer *buffer);
/* Hands the content over as a C string, never NULL, and leaves the buffer empty. */
char *buffer_take(Buffer *buffer);

void buffer_clear(Buffer *buffer);
DEFINE_SCOPED(Buffer, buffer_clear)
