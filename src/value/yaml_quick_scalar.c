#include "yaml_quick.h"

#include "keelson/value/quote.h"

enum {
    STOPS_IN_BLOCK = 1,
    STOPS_IN_FLOW = 2,
    STOPS = STOPS_IN_BLOCK | STOPS_IN_FLOW,
};

/* A plain scalar's line ends at a newline, a comment, a key's colon or a flow collection's sign. */
static bool scan_plain_line(Quick *quick, bool in_flow, Span *text)
{
    static const unsigned char stops[0x100] = {
        ['\n'] = STOPS,        ['\t'] = STOPS,        [':'] = STOPS,         ['#'] = STOPS,
        [','] = STOPS_IN_FLOW, ['?'] = STOPS_IN_FLOW, ['['] = STOPS_IN_FLOW, [']'] = STOPS_IN_FLOW,
        ['{'] = STOPS_IN_FLOW, ['}'] = STOPS_IN_FLOW,
    };
    unsigned char context = in_flow ? STOPS_IN_FLOW : STOPS_IN_BLOCK;
    const char *start = quick->at;
    for (const char *at = start;; at++) {
        while (at < quick->end && !(stops[(unsigned char)*at] & context))
            at++;
        quick->at = at;
        char byte = quick_peek(quick, 0);
        char next = quick_peek(quick, 1);
        if (byte == '\t' || byte == '?' ||
            (byte == ':' && in_flow && next && strchr(",[]{}", next)))
            return false;
        if (byte == ':' ? quick_is_blank(next) : byte != '#' || at[-1] == ' ')
            break;
    }
    *text = (Span){start, (size_t)(quick->at - start)};
    while (text->length && start[text->length - 1] == ' ')
        text->length--;
    return text->length > 0;
}

bool quick_plain(Quick *quick, bool in_flow, Span *text)
{
    static const bool is_sign[0x100] = {
        [0] = true,   ['?'] = true, [':'] = true, [','] = true, ['['] = true,
        [']'] = true, ['{'] = true, ['}'] = true, ['#'] = true, ['&'] = true,
        ['*'] = true, ['!'] = true, ['|'] = true, ['>'] = true, ['\''] = true,
        ['"'] = true, ['%'] = true, ['@'] = true, ['`'] = true,
    };
    char first = quick_peek(quick, 0);
    return !is_sign[(unsigned char)first] &&
           (first != '-' || !quick_is_blank(quick_peek(quick, 1))) &&
           scan_plain_line(quick, in_flow, text);
}

/* One line break reads as a space, and more as one newline fewer. */
static void append_fold(Buffer *out, size_t breaks)
{
    span_append_fill(out, breaks == 1 ? ' ' : '\n', breaks == 1 ? 1 : breaks - 1);
}

bool quick_plain_continuation(Quick *quick, long indent, Span *text)
{
    for (bool first = true; quick_peek(quick, 0) == '\n'; first = false) {
        size_t breaks = 0;
        for (; quick_accept_newline(quick); breaks++)
            quick_skip_spaces(quick);
        if (quick_column(quick) <= indent || quick->at == quick->end || *quick->at == '#')
            break;
        Span more;
        if (!scan_plain_line(quick, false, &more))
            return false;
        if (first) {
            buffer_truncate(quick->scratch, 0);
            span_append(quick->scratch, *text);
        }
        append_fold(quick->scratch, breaks);
        span_append(quick->scratch, more);
        *text = span_of_buffer(quick->scratch);
    }
    return true;
}

/* Skips white space, and counts its line breaks. */
static size_t skip_breaks(Quick *quick)
{
    size_t breaks = 0;
    while (quick->at < quick->end && quick_is_blank(*quick->at)) {
        if (quick_accept_newline(quick))
            breaks++;
        else
            quick->at++;
    }
    return breaks;
}

static bool read_escape(Quick *quick)
{
    static const char letters[] = "nrt\"\\ ";
    char letter = quick_peek(quick, 1);
    const char *named = letter ? strchr(letters, letter) : NULL;
    Span rest = {quick->at, (size_t)(quick->end - quick->at)};
    size_t length = 2;
    uint32_t code = 0;
    if (letter == '\n') {
        quick->at++;
        span_append_fill(quick->scratch, '\n', skip_breaks(quick) - 1);
        return true;
    }
    if (named)
        code = (uint32_t) "\n\r\t\"\\ "[named - letters];
    else if (letter != 'u' || !quote_read_digits(rest, &length, 4, 16, &code) || code >= 0xD800)
        return false;
    rune_append(quick->scratch, (Rune)code);
    quick->at += length;
    return true;
}

bool quick_quoted(Quick *quick, Span *text)
{
    char mark = *quick->at++;
    int escape = mark == '"' ? '\\' : mark;
    buffer_truncate(quick->scratch, 0);
    for (;;) {
        const char *at = quick->at;
        while (at < quick->end && *at != mark && *at != escape && *at != '\n')
            at++;
        if (at == quick->end)
            return false;
        Span run = {quick->at, (size_t)(at - quick->at)};
        while (*at == '\n' && run.length && quick_is_blank(run.data[run.length - 1]))
            run.length--;
        span_append(quick->scratch, run);
        quick->at = at;
        if (*at == '\n') {
            append_fold(quick->scratch, skip_breaks(quick));
        } else if (*at == '\\') {
            if (!read_escape(quick))
                return false;
        } else if (mark == '\'' && quick_peek(quick, 1) == mark) {
            buffer_append_byte(quick->scratch, mark);
            quick->at += 2;
        } else {
            quick->at++;
            *text = span_of_buffer(quick->scratch);
            return true;
        }
    }
}

/* Skips empty lines and then up to `margin` spaces, and counts the line breaks. */
static size_t skip_margins(Quick *quick, long margin)
{
    for (size_t breaks = 0;; breaks++) {
        quick_skip_spaces(quick);
        if (quick_column(quick) > margin)
            quick->at = quick->line + margin;
        if (!quick_accept_newline(quick))
            return breaks;
    }
}

/* That of the first line with text, or of a longer empty line before it. */
static bool find_margin(Quick ahead, long indent, long *margin)
{
    *margin = indent < 0 ? 1 : indent + 1;
    while (quick_accept_newline(&ahead)) {
        quick_skip_spaces(&ahead);
        if (quick_column(&ahead) > *margin)
            *margin = quick_column(&ahead);
    }
    return quick_peek(&ahead, 0) != '\t';
}

bool quick_block_scalar(Quick *quick, long indent, Span *text)
{
    bool folded = *quick->at++ == '>';
    char chomping = quick_peek(quick, 0);
    quick->at += chomping == '-' || chomping == '+';
    quick_skip_spaces(quick);
    long margin = 0;
    if (quick_peek(quick, 0) != '\n' || !find_margin(*quick, indent, &margin))
        return false;
    quick_accept_newline(quick);

    Buffer *out = quick->scratch;
    buffer_truncate(out, 0);
    bool foldable = false; /* the line before is text that starts at the margin */
    size_t breaks = skip_margins(quick, margin);
    while (quick_column(quick) == margin && quick->at < quick->end) {
        const char *start = quick->at;
        if (foldable && !quick_is_blank(*start))
            append_fold(out, breaks);
        else
            span_append_fill(out, '\n', breaks);
        foldable = folded && !quick_is_blank(*start);
        quick_skip_line(quick);
        buffer_append(out, start, (size_t)(quick->at - start));
        breaks = quick_accept_newline(quick) ? 1 + skip_margins(quick, margin) : 0;
    }
    if (chomping != '-')
        span_append_fill(out, '\n', chomping == '+' ? breaks : out->length && breaks);
    *text = span_of_buffer(out);
    return true;
}
