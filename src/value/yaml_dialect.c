#include "yaml_dialect.h"

#include "keelson/base/text.h"
#include "keelson/value/rune.h"

/* libyaml counts characters, after any byte order mark. */
static size_t offset_of(Span text, yaml_mark_t mark)
{
    size_t at = 0;
    size_t count = mark.index + span_starts_with(text, span_of("\uFEFF"));
    while (count-- && at < text.length)
        rune_next(text, &at);
    return at;
}

static bool drop_needless_escapes(Buffer *out, Span text, size_t at)
{
    if (!span_starts_with(span_from(text, at), span_of("\\'")))
        return false;
    span_append(out, span_slice(text, 0, at));
    for (; at + 1 < text.length && text.data[at] != '"'; at++) {
        if (text.data[at] == '\\')
            buffer_append(out, "\\", text.data[++at] != '\'');
        buffer_append_byte(out, text.data[at]);
    }
    span_append(out, span_from(text, at));
    return true;
}

static bool quote_scalar(Buffer *out, Span text, size_t start, size_t colon)
{
    if (!span_starts_with(span_from(text, colon), span_of(":")))
        return false;
    span_append(out, span_slice(text, 0, start));
    buffer_append_byte(out, '\'');
    for (size_t at = start; at <= colon; at++)
        span_append_fill(out, text.data[at], text.data[at] == '\'' ? 2 : 1);
    buffer_append_byte(out, '\'');
    span_append(out, span_from(text, colon + 1));
    return true;
}

bool yaml_dialect_respell(Buffer *out, Span text, const yaml_parser_t *parser)
{
    if (text_equal(parser->problem, "found unknown escape character"))
        return drop_needless_escapes(out, text, offset_of(text, parser->problem_mark));
    return text_equal(parser->problem, "found unexpected ':'") &&
           quote_scalar(out, text, offset_of(text, parser->context_mark),
                        offset_of(text, parser->problem_mark));
}
