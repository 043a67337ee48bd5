#include "toml_reader.h"

#include <math.h>

#include "keelson/value/number.h"
#include "keelson/value/quote.h"
#include "time/instant.h"

static bool read_escape(TomlReader *reader, bool spans_lines, Buffer *out)
{
    static const char letters[] = "btnfre\"\\";
    size_t start = reader->at;
    toml_skip_blanks(reader);
    if (spans_lines && toml_accept_newline(reader)) {
        do
            toml_skip_blanks(reader);
        while (toml_accept_newline(reader));
        return true;
    }
    reader->at = start;
    int letter = toml_peek(reader);
    const char *named = letter > 0 ? strchr(letters, letter) : NULL;
    size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    uint32_t code = named ? (uint32_t) "\b\t\n\f\r\x1B\"\\"[named - letters] : 0;
    reader->at += named || digits;
    if (!named && (!digits || !quote_read_digits(reader->text, &reader->at, digits, 16, &code) ||
                   code > RUNE_MAX || (code >= 0xD800 && code < 0xE000)))
        return toml_fail(reader, "invalid escape in a string");
    rune_append(out, (Rune)code);
    return true;
}

bool toml_read_string(TomlReader *reader, bool may_span_lines, Value *string)
{
    bool escapes = toml_peek(reader) == '"';
    const char *triple = escapes ? "\"\"\"" : "'''";
    const char *single = triple + 2;
    bool spans_lines = may_span_lines && toml_accept(reader, triple);
    if (spans_lines)
        toml_accept_newline(reader);
    else
        reader->at++;
    SCOPED(Buffer) text = {0};
    while (!toml_accept(reader, spans_lines ? triple : single)) {
        int byte = toml_peek(reader);
        if (byte < 0 || (!spans_lines && (byte == '\n' || byte == '\r')))
            return toml_fail(reader, "a string is not closed");
        reader->at++;
        if (!escapes || byte != '\\')
            buffer_append_byte(&text, (char)byte);
        else if (!read_escape(reader, spans_lines, &text))
            return false;
    }
    for (int extra = 0; spans_lines && extra < 2 && toml_accept(reader, single); extra++)
        buffer_append_text(&text, single);
    *string = value_string(reader->arena, span_of_buffer(&text));
    return true;
}

/* A date or time without an offset is in a zone of its own name, which toml_write() knows. */
static bool parse_date(Arena *arena, Span word, Value *value)
{
    static const struct {
        const char *layout;
        const char *zone;
    } forms[] = {
        {"2006-01-02T15:04:05Z07:00", NULL},
        {"2006-01-02T15:04Z07:00", NULL},
        {"2006-01-02T15:04:05", "datetime-local"},
        {"2006-01-02T15:04", "datetime-local"},
        {"2006-01-02", "date-local"},
        {"15:04:05", "time-local"},
        {"15:04", "time-local"},
    };
    SCOPED(Buffer) text = {0};
    for (size_t i = 0; i < word.length; i++)
        buffer_append_byte(&text, (char)(word.data[i] == ' ' ? 'T' : toupper(word.data[i])));
    const char *colon = strchr(buffer_text(&text), ':');
    if (colon && (colon < text.data + 2 || !isdigit(colon[-2])))
        return false;
    int offset = time_clock(time_now()).zone.offset;
    for (size_t i = 0; i < LENGTH(forms); i++) {
        const char *name = forms[i].zone;
        Time time;
        if (time_parse(arena, span_of(forms[i].layout), span_of_buffer(&text),
                       name ? time_fixed_zone(arena, name, offset) : zone_local(), &time)) {
            *value = time_value(arena, time);
            return true;
        }
    }
    return false;
}

static bool parse_number(Span word, Value *value)
{
    bool has_sign = word.data[0] == '+' || word.data[0] == '-';
    Span size = span_from(word, has_sign);
    if (span_is(size, "inf") || span_is(size, "nan")) {
        *value = value_float(size.data[0] == 'n'   ? NAN
                             : word.data[0] == '-' ? -INFINITY
                                                   : INFINITY);
        return true;
    }
    if (!size.length || !isdigit((unsigned char)size.data[0]))
        return false;
    *value = value_int64(0);
    if (size.data[0] == '0' && size.length > 1 && !strchr(".eE", size.data[1]))
        return !has_sign && size.length > 2 && strchr("xob", size.data[1]) && size.data[2] != '_' &&
               number_parse_int(word, 0, &value->integer);
    const char *point = memchr(size.data, '.', size.length);
    if (!point && !memchr(size.data, 'e', size.length) && !memchr(size.data, 'E', size.length))
        return number_parse_int(word, 0, &value->integer);
    *value = value_float(0);
    return (!point || (point + 1 < size.data + size.length && isdigit(point[1]))) &&
           number_parse_float(word, &value->number);
}

static void skip_word(TomlReader *reader)
{
    for (int byte;
         toml_is_bare(byte = toml_peek(reader)) || byte == '+' || byte == '.' || byte == ':';)
        reader->at++;
}

bool toml_read_word(TomlReader *reader, Value *value)
{
    size_t start = reader->at;
    skip_word(reader);
    Span rest = span_from(reader->text, reader->at);
    if (reader->at - start == strlen("2006-01-02") && rest.length > 1 && rest.data[0] == ' ' &&
        isdigit((unsigned char)rest.data[1])) {
        reader->at++;
        skip_word(reader);
    }
    Span word = span_slice(reader->text, start, reader->at);
    if (span_is(word, "true") || span_is(word, "false")) {
        *value = value_bool(word.data[0] == 't');
        return true;
    }
    return (word.length && (parse_number(word, value) || parse_date(reader->arena, word, value))) ||
           toml_fail(reader, "expected a value");
}
