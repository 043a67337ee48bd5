/* Cutting and wrapping strings. As in Sprig, these count bytes and not characters. */
#include "functions.h"

#include <inttypes.h>

#include "keelson/value/rune.h"

#define ELLIPSIS "..."

enum {
    ELLIPSIS_LENGTH = sizeof ELLIPSIS - 1
};

static bool truncate_text(Call *call)
{
    int64_t count = call->args[0].integer;
    Span text = call->args[1].string;
    if (count >= (int64_t)text.length || count <= -(int64_t)text.length - (count == 0))
        return call_return(call, call->args[1]);
    return call_return_text(call, count < 0 ? span_from(text, text.length - (size_t)-count)
                                            : span_slice(text, 0, (size_t)count));
}

static bool substring(Call *call)
{
    int64_t start = call->args[0].integer;
    int64_t end = call->args[1].integer;
    Span text = call->args[2].string;
    if (start < 0)
        start = 0;
    else if (end < 0 || end > (int64_t)text.length)
        end = (int64_t)text.length;
    if (start > end || end > (int64_t)text.length)
        return error_set(call->err, "slice bounds out of range [%" PRId64 ":%" PRId64 "]", start,
                         end);
    return call_return_text(call, span_slice(text, (size_t)start, (size_t)end));
}

/* Keeps `width` bytes, ellipses included, from about `offset` on. */
static bool abbreviate_at(Call *call, Span text, int64_t offset, int64_t width)
{
    if (width <= ELLIPSIS_LENGTH || (offset > 0 && width <= 2 * ELLIPSIS_LENGTH) ||
        (int64_t)text.length <= width)
        return call_return_text(call, text);
    size_t room = (size_t)width - ELLIPSIS_LENGTH;
    if (offset > (int64_t)(text.length - room))
        offset = (int64_t)(text.length - room);
    SCOPED(Buffer) result = {0};
    if (offset > ELLIPSIS_LENGTH + 1) {
        buffer_append_text(&result, ELLIPSIS);
        text = span_from(text, (size_t)offset);
    }
    bool cut = result.length + text.length > (size_t)width;
    span_append(&result, cut ? span_slice(text, 0, room - result.length) : text);
    buffer_append_text(&result, cut ? ELLIPSIS : "");
    return call_return_buffer(call, &result);
}

static bool abbreviate(Call *call)
{
    return abbreviate_at(call, call->args[1].string, 0, call->args[0].integer);
}

static bool abbreviate_both(Call *call)
{
    return abbreviate_at(call, call->args[2].string, call->args[0].integer, call->args[1].integer);
}

/* Sprig takes each byte for a Latin-1 character here and in `nospace`. */
static bool initials(Call *call)
{
    Span text = call->args[0].string;
    SCOPED(Buffer) result = {0};
    for (size_t i = 0; i < text.length; i++) {
        if (!rune_is_space((unsigned char)text.data[i]) &&
            (i == 0 || rune_is_space((unsigned char)text.data[i - 1])))
            rune_append(&result, (unsigned char)text.data[i]);
    }
    return call_return_buffer(call, &result);
}

static bool without_spaces(Call *call)
{
    Span text = call->args[0].string;
    SCOPED(Buffer) result = {0};
    bool changed = false;
    for (size_t i = 0; i < text.length; i++) {
        if (rune_is_space((unsigned char)text.data[i]))
            changed = true;
        else
            rune_append(&result, (unsigned char)text.data[i]);
    }
    return call_return_text(call, changed ? span_of_buffer(&result) : text);
}

/* `wrapWith` breaks a word that is too long for a line, and `wrap` does not. */
static bool wrap(Call *call)
{
    bool breaks_words = call->count == 3;
    size_t width = call->args[0].integer < 1 ? 1 : call->args[0].natural;
    Span newline =
        breaks_words && call->args[1].string.length ? call->args[1].string : span_of("\n");
    Span text = call->args[call->count - 1].string;
    SCOPED(Buffer) result = {0};
    while (text.length > width) {
        if (text.data[0] == ' ') {
            text = span_from(text, 1);
            continue;
        }
        const char *space = memrchr(text.data, ' ', width + 1);
        if (!space && !breaks_words && !(space = memchr(text.data, ' ', text.length)))
            break;
        size_t end = space ? (size_t)(space - text.data) : width;
        span_append(&result, span_slice(text, 0, end));
        span_append(&result, newline);
        text = span_from(text, end + (space != NULL));
        if (!call_check_text(call, result.length))
            return false;
    }
    span_append(&result, text);
    return call_return_buffer(call, &result);
}

const Function shortening_functions[] = {
    {"trunc", "is", truncate_text, 0},
    {"substr", "iis", substring, 0},
    {"abbrev", "is", abbreviate, 0},
    {"abbrevboth", "iis", abbreviate_both, 0},
    {"initials", "s", initials, 0},
    {"nospace", "s", without_spaces, 0},
    {"wrap", "is", wrap, 0},
    {"wrapWith", "iss", wrap, 0},
    {0},
};
