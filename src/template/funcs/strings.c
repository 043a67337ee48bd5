/* Testing, trimming, quoting, splitting and joining strings. */
#include "functions.h"

#include "keelson/value/format.h"
#include "keelson/value/map.h"
#include "keelson/value/number.h"
#include "keelson/value/quote.h"

static bool hello(Call *call)
{
    return call_return_text(call, span_of("Hello!"));
}

static bool contains(Call *call)
{
    size_t at = span_find(call->args[1].string, call->args[0].string);
    return call_return(call, value_bool(at != SPAN_NOT_FOUND));
}

static bool has_prefix(Call *call)
{
    return call_return(call,
                       value_bool(span_starts_with(call->args[1].string, call->args[0].string)));
}

static bool has_suffix(Call *call)
{
    return call_return(call,
                       value_bool(span_ends_with(call->args[1].string, call->args[0].string)));
}

/* Returns a part of the last argument, which needs no copy if it reaches the end. */
static bool return_part(Call *call, Span part)
{
    Span whole = call->args[call->count - 1].string;
    if (part.data + part.length == whole.data + whole.length)
        return call_return(call, value_string_borrowed(part));
    return call_return_text(call, part);
}

static bool trim(Call *call)
{
    return return_part(call, span_trim(call->args[0].string));
}

static bool has_rune(Span set, Rune rune)
{
    for (size_t at = 0; at < set.length;) {
        if (rune_next(set, &at) == rune)
            return true;
    }
    return false;
}

static bool trim_all(Call *call)
{
    Span set = call->args[0].string;
    Span text = call->args[1].string;
    for (size_t end = text.length; end > 0 && has_rune(set, rune_previous(text, &end));)
        text.length = end;
    size_t start = 0;
    for (size_t next = 0; next < text.length && has_rune(set, rune_next(text, &next));)
        start = next;
    return return_part(call, span_from(text, start));
}

static bool trim_prefix(Call *call)
{
    Span prefix = call->args[0].string;
    Span text = call->args[1].string;
    return return_part(call, span_from(text, span_starts_with(text, prefix) ? prefix.length : 0));
}

static bool trim_suffix(Call *call)
{
    Span suffix = call->args[0].string;
    Span text = call->args[1].string;
    text.length -= span_ends_with(text, suffix) ? suffix.length : 0;
    return return_part(call, text);
}

static bool repeat(Call *call)
{
    Span text = call->args[1].string;
    if (call->args[0].integer < 0)
        return error_set(call->err, "negative repeat count");
    size_t total = size_product(call->args[0].natural, text.length);
    if (!call_check_text(call, total))
        return false;
    char *result = arena_new(call->arena, total + 1);
    for (size_t at = 0; at < total; at += text.length)
        memcpy(result + at, text.data, text.length);
    return call_return(call, value_string_borrowed((Span){result, total}));
}

/* With a variant, the text starts on a new line. */
static bool indent(Call *call)
{
    size_t width = call->args[0].natural;
    Span text = call->args[1].string;
    const char *end = text.data + text.length;
    if (call->args[0].integer < 0)
        return error_set(call->err, "negative indentation");
    size_t lines = 1;
    for (const char *at = text.data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        lines++;
    size_t total = size_product(lines, width) + text.length + (size_t)call->function->variant;
    if (!call_check_text(call, total))
        return false;

    char *result = arena_new(call->arena, total + 1);
    char *next = mempcpy(result, "\n", (size_t)call->function->variant);
    for (const char *line = text.data; lines--;) {
        const char *after = lines ? (const char *)rawmemchr(line, '\n') + 1 : end;
        memset(next, ' ', width);
        next = mempcpy(next + width, line, (size_t)(after - line));
        line = after;
    }
    return call_return(call, value_string_borrowed((Span){result, total}));
}

/* Where the next separator is. An empty one stands between any two runes. */
static size_t find_separator(Span text, Span separator)
{
    if (separator.length)
        return span_find(text, separator);
    size_t at = 0;
    if (text.length)
        rune_next(text, &at);
    return at < text.length ? at : SPAN_NOT_FOUND;
}

static bool replace(Call *call)
{
    Span old = call->args[0].string;
    Span replacement = call->args[1].string;
    Span text = call->args[2].string;
    SCOPED(Buffer) result = {0};
    if (!old.length && text.length)
        span_append(&result, replacement);
    for (size_t at; (at = find_separator(text, old)) != SPAN_NOT_FOUND;) {
        span_append(&result, span_slice(text, 0, at));
        span_append(&result, replacement);
        text = span_from(text, at + old.length);
        if (!call_check_text(call, result.length))
            return false;
    }
    span_append(&result, text);
    if (!old.length)
        span_append(&result, replacement);
    return call_return_buffer(call, &result);
}

/* At most `most` pieces, or all of them if that is negative. */
static bool split_into(Call *call, int64_t most, Value *pieces)
{
    Span separator = call->args[0].string;
    Span text = call->args[call->count - 1].string;
    *pieces = value_list(call->arena, &type_string_list, 0);
    if (most == 0 || (!separator.length && !text.length))
        return true;
    for (size_t at; pieces->list.count + 1 != (uint64_t)most &&
                    (at = find_separator(text, separator)) != SPAN_NOT_FOUND;) {
        value_list_push(call->arena, pieces, value_string(call->arena, span_slice(text, 0, at)));
        text = span_from(text, at + separator.length);
        if (!call_check_list(call, pieces->list.count))
            return false;
    }
    value_list_push(call->arena, pieces, value_string_borrowed(text));
    return true;
}

static bool split_to_list(Call *call)
{
    return split_into(call, -1, &call->result);
}

static bool split_to_map(Call *call)
{
    Value pieces;
    if (!split_into(call, call->count == 3 ? call->args[1].integer : -1, &pieces))
        return false;
    Map *map = map_new(call->arena);
    SCOPED(Buffer) key = {0};
    buffer_append_byte(&key, '_');
    for (size_t i = 0; i < pieces.list.count; i++) {
        buffer_truncate(&key, 1);
        number_print_uint(&key, i);
        map_set(map, value_string(call->arena, span_of_buffer(&key)).string, pieces.list.items[i]);
    }
    return call_return(call, (Value){&type_string_map, .map = map});
}

static bool join(Call *call)
{
    Value strings;
    if (!convert_to_strings(call, call->args[1], &strings))
        return false;
    SCOPED(Buffer) result = {0};
    for (size_t i = 0; i < strings.list.count; i++) {
        if (i > 0)
            span_append(&result, call->args[0].string);
        span_append(&result, strings.list.items[i].string);
        if (!call_check_text(call, result.length))
            return false;
    }
    return call_return_buffer(call, &result);
}

/* Joins the arguments that are not nil with spaces. The variant is the quote mark, if any. */
static bool concatenate(Call *call)
{
    int mark = call->function->variant;
    SCOPED(Buffer) result = {0};
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++) {
        Span text = {0};
        if (!call->args[i].type)
            continue;
        buffer_append(&result, " ", count++ > 0);
        buffer_append(&result, "'", mark == '\'');
        if (mark == '"' ? !convert_to_text(call, call->args[i], &text)
                        : !format_value(&result, call->args[i], call->err))
            return false;
        if (mark == '"')
            quote_append(&result, text, '"', false);
        buffer_append(&result, "'", mark == '\'');
        if (!call_check_text(call, result.length))
            return false;
    }
    return call_return_buffer(call, &result);
}

static bool plural(Call *call)
{
    return call_return(call, call->args[call->args[2].integer != 1]);
}

static bool to_string(Call *call)
{
    call->result.type = &type_string;
    return convert_to_text(call, call->args[0], &call->result.string);
}

static bool to_strings(Call *call)
{
    return convert_to_strings(call, call->args[0], &call->result);
}

static int compare_strings(const void *a, const void *b)
{
    return span_compare(((const Value *)a)->string, ((const Value *)b)->string);
}

/* As in Sprig, a []string is sorted where it is. */
static bool sort_strings(Call *call)
{
    Value value = call->args[0].type ? call->args[0] : value_text(call->arena, "<nil>");
    if (!convert_to_strings(call, value, &call->result))
        return false;
    if (call->result.list.count)
        qsort(call->result.list.items, call->result.list.count, sizeof(Value), compare_strings);
    return true;
}

const Function string_functions[] = {
    {"hello", "", hello, 0},
    {"contains", "ss", contains, 0},
    {"hasPrefix", "ss", has_prefix, 0},
    {"hasSuffix", "ss", has_suffix, 0},
    {"trim", "s", trim, 0},
    {"trimAll", "ss", trim_all, 0},
    {"trimall", "ss", trim_all, 0},
    {"trimPrefix", "ss", trim_prefix, 0},
    {"trimSuffix", "ss", trim_suffix, 0},
    {"repeat", "is", repeat, 0},
    {"indent", "is", indent, false},
    {"nindent", "is", indent, true},
    {"replace", "sss", replace, 0},
    {"splitList", "ss", split_to_list, 0},
    {"split", "ss", split_to_map, 0},
    {"splitn", "sis", split_to_map, 0},
    {"join", "sa", join, 0},
    {"cat", "a*", concatenate, 0},
    {"quote", "a*", concatenate, '"'},
    {"squote", "a*", concatenate, '\''},
    {"plural", "ssi", plural, 0},
    {"toString", "a", to_string, 0},
    {"toStrings", "a", to_strings, 0},
    {"sortAlpha", "a", sort_strings, 0},
    {0},
};
