#include "keelson/value/json.h"

#include <ctype.h>

#include "encoding.h"
#include "keelson/value/map.h"
#include "keelson/value/quote.h"

/* The messages are Go's, since fromJson hands them to the template. */
typedef struct {
    Arena *arena;
    Span text;
    size_t at;
    NumberMode numbers;
    Buffer *scratch;
    Error *err;
} Reader;

static int peek(const Reader *reader)
{
    return reader->at < reader->text.length ? (unsigned char)reader->text.data[reader->at] : -1;
}

static bool accept(Reader *reader, char byte)
{
    bool found = peek(reader) == byte;
    reader->at += found;
    return found;
}

static void skip_space(Reader *reader)
{
    while (accept(reader, ' ') || accept(reader, '\n') || accept(reader, '\t') ||
           accept(reader, '\r'))
        continue;
}

/* Inside a token, the end of the text counts as a space. */
static bool fail_in_token(const Reader *reader, const char *where)
{
    SCOPED(Buffer) character = {0};
    SCOPED(Buffer) quoted = {0};
    rune_append(&character, peek(reader) < 0 ? ' ' : peek(reader));
    quote_append(&quoted, span_of_buffer(&character), '\'', false);
    return error_set_kind(reader->err, ERROR_INVALID, "invalid character %s %s", quoted.data,
                          where);
}

static bool fail(const Reader *reader, const char *where)
{
    if (peek(reader) < 0)
        return error_set_kind(reader->err, ERROR_INVALID, "unexpected end of JSON input");
    return fail_in_token(reader, where);
}

static bool read_word(Reader *reader, const char *word)
{
    for (const char *letter = word; *letter; letter++) {
        if (!accept(reader, *letter)) {
            SCOPED(Buffer) where = {0};
            buffer_printf(&where, "in literal %s (expecting '%c')", word, *letter);
            return fail_in_token(reader, where.data);
        }
    }
    return true;
}

static bool read_digits(Reader *reader, const char *where)
{
    if (!isdigit(peek(reader)))
        return fail_in_token(reader, where);
    while (isdigit(peek(reader)))
        reader->at++;
    return true;
}

static bool read_number(Reader *reader, Value *value)
{
    size_t start = reader->at;
    accept(reader, '-');
    if (!accept(reader, '0') && !read_digits(reader, "in numeric literal"))
        return false;
    if (accept(reader, '.') && !read_digits(reader, "after decimal point in numeric literal"))
        return false;
    if (accept(reader, 'e') || accept(reader, 'E')) {
        if (!accept(reader, '+'))
            accept(reader, '-');
        if (!read_digits(reader, "in exponent of numeric literal"))
            return false;
    }
    Span text = span_slice(reader->text, start, reader->at);
    if (reader->numbers == NUMBERS_EXACT && encoding_parse_integer(text, 10, value))
        return true;
    *value = value_float(0);
    return number_parse_float(text, &value->number) ||
           error_set_kind(reader->err, ERROR_INVALID,
                          "json: cannot unmarshal number %.*s into Go value of type float64",
                          SPAN_FORMAT(text));
}

static bool read_unicode_escape(Reader *reader)
{
    uint32_t code = 0;
    if (!quote_read_digits(reader->text, &reader->at, 4, 16, &code)) {
        while (isxdigit(peek(reader)))
            reader->at++;
        return fail_in_token(reader, "in \\u hexadecimal character escape");
    }
    size_t after = reader->at + 2;
    uint32_t low = 0;
    if (code >> 10 == 0xD800 >> 10 &&
        span_starts_with(span_from(reader->text, reader->at), span_of("\\u")) &&
        quote_read_digits(reader->text, &after, 4, 16, &low) && low >> 10 == 0xDC00 >> 10) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        reader->at = after;
    }
    rune_append(reader->scratch, (Rune)code);
    return true;
}

static bool read_escape(Reader *reader)
{
    static const char letters[] = "\"\\/bfnrt";
    if (accept(reader, 'u'))
        return read_unicode_escape(reader);
    const char *letter = peek(reader) > 0 ? strchr(letters, peek(reader)) : NULL;
    if (!letter)
        return fail_in_token(reader, "in string escape code");
    buffer_append_byte(reader->scratch, "\"\\/\b\f\n\r\t"[letter - letters]);
    reader->at++;
    return true;
}

static bool read_string(Reader *reader, Value *value)
{
    buffer_truncate(reader->scratch, 0);
    for (reader->at++; !accept(reader, '"');) {
        size_t start = reader->at;
        for (int byte; (byte = peek(reader)) >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';)
            reader->at++;
        if (reader->at > start)
            span_append(reader->scratch, span_slice(reader->text, start, reader->at));
        else if (peek(reader) < ' ')
            return fail(reader, "in string literal");
        else if (!accept(reader, '\\'))
            rune_append(reader->scratch, rune_next(reader->text, &reader->at));
        else if (!read_escape(reader))
            return false;
    }
    *value = value_string(reader->arena, span_of_buffer(reader->scratch));
    return true;
}

static bool read_value(Reader *reader, Value *value, int depth);

static bool read_array(Reader *reader, Value *list, int depth)
{
    *list = value_list(reader->arena, &type_list, 0);
    skip_space(reader);
    if (accept(reader, ']'))
        return true;
    do {
        Value item = VALUE_NIL;
        if (!read_value(reader, &item, depth + 1))
            return false;
        value_list_push(reader->arena, list, item);
    } while (accept(reader, ','));
    return accept(reader, ']') || fail(reader, "after array element");
}

static bool read_object(Reader *reader, Value *object, int depth)
{
    *object = value_map(map_new(reader->arena));
    skip_space(reader);
    if (accept(reader, '}'))
        return true;
    do {
        Value key = VALUE_NIL;
        Value member = VALUE_NIL;
        skip_space(reader);
        if (peek(reader) != '"')
            return fail(reader, "looking for beginning of object key string");
        if (!read_string(reader, &key))
            return false;
        skip_space(reader);
        if (!accept(reader, ':'))
            return fail(reader, "after object key");
        if (!read_value(reader, &member, depth + 1))
            return false;
        map_set(object->map, key.string, member);
    } while (accept(reader, ','));
    return accept(reader, '}') || fail(reader, "after object key:value pair");
}

static bool read_bare_value(Reader *reader, Value *value, int depth)
{
    if (accept(reader, '['))
        return read_array(reader, value, depth);
    if (accept(reader, '{'))
        return read_object(reader, value, depth);
    int first = peek(reader);
    if (first == '"')
        return read_string(reader, value);
    if (first == '-' || isdigit(first))
        return read_number(reader, value);
    if (first == 'n')
        return read_word(reader, "null");
    if (first != 't' && first != 'f')
        return fail(reader, "looking for beginning of value");
    *value = value_bool(first == 't');
    return read_word(reader, value->boolean ? "true" : "false");
}

/* Takes the white space on both sides too. */
static bool read_value(Reader *reader, Value *value, int depth)
{
    skip_space(reader);
    if (!encoding_check_depth(depth, reader->err) || !read_bare_value(reader, value, depth))
        return false;
    skip_space(reader);
    return true;
}

bool json_read(Arena *arena, Span text, NumberMode numbers, Value *value, Error *err)
{
    SCOPED(Buffer) scratch = {0};
    Reader reader = {arena, text, 0, numbers, &scratch, err};
    Value result = VALUE_NIL;
    if (!read_value(&reader, &result, 0))
        return false;
    if (peek(&reader) >= 0)
        return fail(&reader, "after top-level value");
    *value = result;
    return true;
}
