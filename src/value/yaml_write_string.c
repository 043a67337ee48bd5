#include "yaml_write.h"

#include "keelson/base/base64.h"
#include "keelson/value/rune.h"
#include "yaml_scalar.h"

enum {
    FOLD_COLUMN = 80,
    SHORT_KEY_LIMIT = 128,
    BINARY_LINE_LENGTH = 70,
    NEXT_LINE = 0x85,
    BYTE_ORDER_MARK = 0xFEFF,
};

/* What in a text rules out some way of writing it. */
enum {
    HAS_SYNTAX = 1 << 0,      /* unquoted, it would read as structure, or lose a space */
    HAS_BREAK = 1 << 1,       /* of any kind */
    HAS_NEWLINE = 1 << 2,     /* \n itself */
    HAS_INDENTED = 1 << 3,    /* a space after a break, or a tab */
    HAS_LAST_SPACE = 1 << 4,  /* at the very end */
    HAS_UNPRINTABLE = 1 << 5, /* or a space before a break: only escapes can show it */
    HAS_UNREADABLE = 1 << 6,  /* JSON leaves it raw, and YAML refuses it so */
    HAS_NEXT_LINE = 1 << 7,
    HAS_INVALID = 1 << 8, /* not UTF-8 */
};

static bool is_break(Rune rune)
{
    return rune == '\n' || rune == '\r' || rune == NEXT_LINE || rune == 0x2028 || rune == 0x2029;
}

static bool is_printable(Rune rune)
{
    return rune == '\n' || (rune >= ' ' && rune < 0x7F) ||
           (rune >= 0xA0 && rune < 0xFFFE && rune != BYTE_ORDER_MARK);
}

static bool starts_with_syntax(Span text)
{
    char first = text.data[0];
    if (first == '-' || first == '?')
        return text.length == 1 || text.data[1] == ' ' || span_starts_with(text, span_of("---"));
    return strchr(" #,[]{}&*!|>'\"%@`", first) || span_starts_with(text, span_of("..."));
}

static unsigned examine_unusual(Rune rune, Rune previous, size_t width, YamlStyle style)
{
    unsigned traits = 0;
    if (rune == '\t' && style == YAML_PRETTY)
        return HAS_INDENTED;
    if (is_break(rune))
        traits |= HAS_BREAK | (rune == '\n' ? HAS_NEWLINE : 0);
    if (!is_printable(rune) || (is_break(rune) && previous == ' '))
        traits |= HAS_UNPRINTABLE;
    if (rune == NEXT_LINE)
        traits |= HAS_NEXT_LINE;
    else if ((rune >= 0x7F && rune < 0xA0) || rune == 0xFFFE || rune == 0xFFFF)
        traits |= HAS_UNREADABLE;
    return rune == RUNE_REPLACEMENT && width == 1 ? traits | HAS_INVALID : traits;
}

static unsigned examine(Span text, YamlStyle style)
{
    unsigned traits = text.length && starts_with_syntax(text) ? HAS_SYNTAX : 0;
    Rune previous = 0;
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        Rune rune = rune_next(text, &at);
        if (rune < ' ' || rune >= 0x7F)
            traits |= examine_unusual(rune, previous, at - start, style);
        else if (rune == ' ' && is_break(previous))
            traits |= HAS_INDENTED;
        else if ((rune == ' ' && previous == ':') || (rune == '#' && previous == ' '))
            traits |= HAS_SYNTAX;
        previous = rune;
    }
    if (previous == ' ')
        traits |= HAS_LAST_SPACE;
    return previous == ' ' || previous == ':' ? traits | HAS_SYNTAX : traits;
}

bool yaml_write_is_short_key(Span text)
{
    return text.length <= SHORT_KEY_LIMIT && !(examine(text, YAML_COMPACT) & HAS_BREAK);
}

static void put(YamlWriter *writer, Span text)
{
    span_append(writer->out, text);
    writer->column += rune_count(text);
    writer->after_space = writer->in_margin = false;
}

static void put_break(YamlWriter *writer, Span text)
{
    span_append(writer->out, text);
    writer->column = 0;
    writer->after_space = writer->in_margin = true;
}

static void put_escape(YamlWriter *writer, Rune rune)
{
    static const struct {
        Rune rune;
        char letter;
    } names[] = {
        {'\n', 'n'}, {'"', '"'},  {'\\', '\\'}, {'\t', 't'},   {'\r', 'r'},
        {0, '0'},    {'\a', 'a'}, {'\b', 'b'},  {'\v', 'v'},   {'\f', 'f'},
        {0x1B, 'e'}, {0x85, 'N'}, {0xA0, '_'},  {0x2028, 'L'}, {0x2029, 'P'},
    };
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (names[i].rune == rune) {
            put(writer, (Span){(char[]){'\\', names[i].letter}, 2});
            return;
        }
    }
    SCOPED(Buffer) escape = {0};
    buffer_printf(&escape, rune <= 0xFF ? "\\x%02X" : rune <= 0xFFFF ? "\\u%04X" : "\\U%08X", rune);
    put(writer, span_of_buffer(&escape));
}

static bool is_full(const YamlWriter *writer)
{
    return writer->out->length > VALUE_TEXT_LIMIT;
}

/* A fold takes the place of the first space of a run, past the fold column. */
static bool folds_at(const YamlWriter *writer, Span text, size_t at)
{
    return writer->column > FOLD_COLUMN && text.data[at] == ' ' && at > 0 && at + 1 < text.length &&
           text.data[at - 1] != ' ';
}

/* Plain if `quote` is empty, else in single quotes. */
static void write_unescaped(YamlWriter *writer, Span text, Span quote, size_t indent, bool fold)
{
    yaml_write_word(writer, quote);
    if (!quote.length && (!fold || writer->column + text.length <= FOLD_COLUMN)) {
        put(writer, text);
        return;
    }
    for (size_t at = 0; at < text.length && !is_full(writer);) {
        size_t start = at;
        Rune rune = rune_next(text, &at);
        if (fold && folds_at(writer, text, start) && text.data[at] != ' ') {
            yaml_write_margin(writer, indent);
        } else if (is_break(rune)) {
            put_break(writer, span_slice(text, start, at));
        } else {
            if (writer->in_margin)
                yaml_write_margin(writer, indent);
            if (rune == '\'')
                put(writer, quote);
            put(writer, span_slice(text, start, at));
        }
    }
    put(writer, quote);
}

static void write_escaped(YamlWriter *writer, Span text, size_t indent, bool fold)
{
    /* Helm escapes every character of a text that starts with a byte order mark. */
    bool everything = text.length && rune_next(text, &(size_t){0}) == BYTE_ORDER_MARK;
    yaml_write_word(writer, span_of("\""));
    for (size_t at = 0; at < text.length && !is_full(writer);) {
        size_t start = at;
        Rune rune = rune_next(text, &at);
        if (everything || !is_printable(rune) || is_break(rune) || rune == '"' || rune == '\\') {
            put_escape(writer, rune);
        } else if (fold && folds_at(writer, text, start)) {
            yaml_write_margin(writer, indent);
            put(writer, span_of(text.data[at] == ' ' ? "\\" : ""));
        } else {
            put(writer, span_slice(text, start, at));
        }
    }
    put(writer, span_of("\""));
}

static void write_block(YamlWriter *writer, Span text, size_t indent)
{
    Rune first = rune_next(text, &(size_t){0});
    yaml_write_word(writer, span_of(first == ' ' || is_break(first) ? "|2" : "|"));
    size_t end = text.length;
    if (!is_break(rune_previous(text, &end)))
        put(writer, span_of("-"));
    else if (end == 0 || is_break(rune_previous(text, &end)))
        put(writer, span_of("+"));
    put_break(writer, span_of("\n"));

    for (size_t start = 0; start < text.length && !is_full(writer);) {
        size_t next = end = start;
        while (next < text.length && !is_break(rune_next(text, &next)))
            end = next;
        if (end > start) {
            yaml_write_margin(writer, indent);
            put(writer, span_slice(text, start, end));
        }
        if (next > end)
            put_break(writer, span_slice(text, end, next));
        start = next;
    }
}

static void write_binary(YamlWriter *writer, Span bytes, size_t indent, bool is_short_key)
{
    SCOPED(Buffer) encoded = {0};
    SCOPED(Buffer) lines = {0};
    base64_encode(&encoded, bytes.data, bytes.length);
    yaml_write_word(writer, span_of("!!binary"));
    if (encoded.length < BINARY_LINE_LENGTH || is_short_key) {
        yaml_write_word(writer, span_of_buffer(&encoded));
        return;
    }
    for (size_t at = 0; at < encoded.length; at += BINARY_LINE_LENGTH)
        buffer_printf(&lines, "%.*s\n", BINARY_LINE_LENGTH, encoded.data + at);
    write_block(writer, span_of_buffer(&lines), indent);
}

/* toYaml goes through JSON and reads that as YAML. The first step replaces invalid bytes, and the
 * second folds U+0085 as a line break. */
static void pass_through_json(Buffer *out, Span text)
{
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        size_t breaks = 0;
        for (size_t next = at; next < text.length; at = next) {
            Rune rune = rune_next(text, &next);
            if (rune != ' ' && rune != NEXT_LINE)
                break;
            breaks += rune == NEXT_LINE;
        }
        if (breaks)
            span_append_fill(out, breaks == 1 ? ' ' : '\n', breaks == 1 ? 1 : breaks - 1);
        else
            span_append(out, span_slice(text, start, at));
        if (at < text.length)
            rune_append(out, rune_next(text, &at));
    }
}

bool yaml_write_string(YamlWriter *writer, Span text, size_t indent, bool is_short_key)
{
    bool compact = writer->style == YAML_COMPACT;
    unsigned traits = examine(text, writer->style);
    if (compact && (traits & HAS_UNREADABLE))
        return error_set_kind(writer->err, ERROR_INVALID,
                              "yaml: control characters are not allowed");
    if (compact && (traits & (HAS_INVALID | HAS_NEXT_LINE))) {
        SCOPED(Buffer) passed = {0};
        pass_through_json(&passed, text);
        return yaml_write_string(writer, span_of_buffer(&passed), indent, is_short_key);
    }

    bool fold = compact && !is_short_key;
    bool block = (traits & HAS_NEWLINE) && !is_short_key;
    if (traits & HAS_INVALID)
        write_binary(writer, text, indent, is_short_key);
    else if (block && !(traits & (HAS_UNPRINTABLE | HAS_LAST_SPACE)))
        write_block(writer, text, indent);
    else if ((traits & (HAS_NEWLINE | HAS_UNPRINTABLE | HAS_INDENTED)) ||
             yaml_scalar_is_ambiguous(text))
        write_escaped(writer, text, indent, fold);
    else
        write_unescaped(writer, text, span_of(traits & (HAS_SYNTAX | HAS_BREAK) ? "'" : ""), indent,
                        fold);
    return true;
}
