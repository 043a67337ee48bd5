#include "keelson/value/span.h"

#include "keelson/base/text.h"
#include "keelson/value/rune.h"

int span_compare(Span a, Span b)
{
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool span_starts_with(Span span, Span prefix)
{
    return span.length >= prefix.length && span_equal((Span){span.data, prefix.length}, prefix);
}

bool span_ends_with(Span span, Span suffix)
{
    return span.length >= suffix.length &&
           span_equal(span_from(span, span.length - suffix.length), suffix);
}

size_t span_find(Span span, Span part)
{
    if (part.length == 0)
        return 0;
    if (part.length > span.length)
        return SPAN_NOT_FOUND;
    const char *found = memmem(span.data, span.length, part.data, part.length);
    return found ? (size_t)(found - span.data) : SPAN_NOT_FOUND;
}

Span span_take(Span *rest, char separator)
{
    const char *end = rest->length ? memchr(rest->data, separator, rest->length) : NULL;
    Span piece = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = span_from(*rest, piece.length + (end != NULL));
    return piece;
}

Span span_trim(Span span)
{
    size_t start = 0;
    for (size_t next = 0; next < span.length && rune_is_space(rune_next(span, &next));)
        start = next;
    size_t end = span.length;
    for (size_t next = end; next > start && rune_is_space(rune_previous(span, &next));)
        end = next;
    return span_slice(span, start, end);
}

void span_append_fill(Buffer *out, char byte, size_t count)
{
    memset(buffer_reserve(out, count), byte, count);
    buffer_commit(out, count);
}

Span span_without_bom(Span span)
{
    return span_starts_with(span, span_of(TEXT_BOM)) ? span_from(span, strlen(TEXT_BOM)) : span;
}
