/* A borrowed run of bytes. It may hold NULs, and is NUL-terminated only where a comment says so. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "keelson/base/buffer.h"

typedef struct {
    const char *data;
    size_t length;
} Span;

/* For printf: "%.*s", SPAN_FORMAT(span). */
#define SPAN_FORMAT(span) (int)(span).length, (span).data
#define SPAN_NOT_FOUND SIZE_MAX

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

/* Lasts until the buffer changes. */
static inline Span span_of_buffer(const Buffer *buffer)
{
    return (Span){buffer_text(buffer), buffer->length};
}

static inline Span span_slice(Span span, size_t start, size_t end)
{
    return (Span){span.data + start, end - start};
}

static inline Span span_from(Span span, size_t start)
{
    return span_slice(span, start, span.length);
}

static inline bool span_equal(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool span_is(Span span, const char *text)
{
    return span_equal(span, span_of(text));
}

static inline void span_append(Buffer *out, Span span)
{
    buffer_append(out, span.data, span.length);
}

/* Bytewise: negative, zero or positive. */
int span_compare(Span a, Span b);
bool span_starts_with(Span span, Span prefix);
bool span_ends_with(Span span, Span suffix);
/* The offset of the first `part`, or SPAN_NOT_FOUND. */
size_t span_find(Span span, Span part);
/* Returns what is before the first `separator`, or everything, and leaves what follows in `rest`.
 */
Span span_take(Span *rest, char separator);
/* Without the Unicode white space at either end. */
Span span_trim(Span span);
Span span_without_bom(Span span);
/* Appends `count` copies of one byte. */
void span_append_fill(Buffer *out, char byte, size_t count);
