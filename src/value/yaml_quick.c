#include "yaml_quick.h"

#include "encoding.h"
#include "keelson/value/map.h"
#include "keelson/value/rune.h"
#include "yaml_scalar.h"

enum {
    DEPTH_LIMIT = 200,
    KEY_LENGTH_LIMIT = 1000, /* YAML's own is 1024 characters */
};

static bool at_document_mark(const Quick *quick)
{
    char first = quick_peek(quick, 0);
    return (first == '-' || first == '.') && quick_peek(quick, 1) == first &&
           quick_peek(quick, 2) == first && quick_is_blank(quick_peek(quick, 3));
}

/* Whether eight bytes are all from space to tilde. */
static bool is_printable_ascii(const char *bytes)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !(((word - ones * ' ') | (word + ones) | word) & ones * 0x80);
}

/* No character is forbidden or an unusual line break, and no mark starts or ends a document,
 * except at `allowed_mark`. */
static bool is_ordinary(Quick quick, const char *allowed_mark)
{
    while (quick.at < quick.end) {
        if (quick.at == quick.line && quick.at != allowed_mark && at_document_mark(&quick))
            return false;
        while (quick.end - quick.at > 8 && is_printable_ascii(quick.at))
            quick.at += 8;
        while (quick.at + 1 < quick.end && *quick.at >= ' ' && *quick.at <= '~')
            quick.at++;
        if (quick_accept_newline(&quick))
            continue;
        size_t width = 0;
        Rune rune = rune_next((Span){quick.at, (size_t)(quick.end - quick.at)}, &width);
        if ((rune < ' ' && rune != '\t') || (rune > '~' && rune < 0xA0) || rune == 0x2028 ||
            rune == 0x2029 || (rune >= 0xFEFF && rune <= 0xFFFF))
            return false;
        quick.at += width;
    }
    return true;
}

static void skip_to_token(Quick *quick)
{
    do {
        quick_skip_spaces(quick);
        if (quick_peek(quick, 0) == '#')
            quick_skip_line(quick);
    } while (quick_accept_newline(quick));
}

static bool accept(Quick *quick, char byte)
{
    bool found = quick_peek(quick, 0) == byte;
    quick->at += found;
    return found;
}

static bool at_quote(const Quick *quick)
{
    return quick_peek(quick, 0) == '"' || quick_peek(quick, 0) == '\'';
}

static bool at_dash(const Quick *quick)
{
    return quick_peek(quick, 0) == '-' && quick_is_blank(quick_peek(quick, 1));
}

static bool make_scalar(Quick *quick, Span text, bool plain, Value *value)
{
    if (!plain || !yaml_scalar_resolve(text, value))
        *value = value_string(quick->arena, text);
    else if (quick->numbers == NUMBERS_AS_FLOAT)
        *value = encoding_widen(*value);
    return value->type != &type_float64 || encoding_check_number(*value, NULL);
}

/* Takes the colon too. */
static bool read_key(Quick *quick, bool in_flow, Span *key)
{
    const char *start = quick->at;
    bool plain = !at_quote(quick);
    Span text;
    if (plain ? !quick_plain(quick, in_flow, &text) : !quick_quoted(quick, &text))
        return false;
    quick_skip_spaces(quick);
    if (quick->line > start || quick->at - start > KEY_LENGTH_LIMIT || !accept(quick, ':') ||
        (!in_flow && !quick_is_blank(quick_peek(quick, 0))) || span_is(text, "<<"))
        return false;
    Value value;
    if (!plain || !yaml_scalar_resolve(text, &value))
        value = value_string(quick->arena, text);
    else if (!value.type || value.type == &type_uint64)
        return false;
    *key = yaml_scalar_as_string(quick->arena, value).string;
    return true;
}

static bool read_flow_node(Quick *quick, Value *value, int depth);

static bool read_flow_members(Quick *quick, Value *collection, char closer, int depth)
{
    do {
        Span key = {0};
        Value member;
        skip_to_token(quick);
        if (accept(quick, closer))
            return true;
        if (closer == '}' && !read_key(quick, true, &key))
            return false;
        skip_to_token(quick);
        if (!read_flow_node(quick, &member, depth + 1))
            return false;
        if (closer == '}')
            map_set(collection->map, key, member);
        else
            value_list_push(quick->arena, collection, member);
        skip_to_token(quick);
    } while (accept(quick, ','));
    return accept(quick, closer);
}

static bool read_flow_node(Quick *quick, Value *value, int depth)
{
    if (accept(quick, '[')) {
        *value = value_list(quick->arena, &type_list, 0);
        return depth < DEPTH_LIMIT && read_flow_members(quick, value, ']', depth);
    }
    if (accept(quick, '{')) {
        *value = value_map(map_new(quick->arena));
        return depth < DEPTH_LIMIT && read_flow_members(quick, value, '}', depth);
    }
    bool plain = !at_quote(quick);
    Span text;
    return (plain ? quick_plain(quick, true, &text) : quick_quoted(quick, &text)) &&
           make_scalar(quick, text, plain, value);
}

/* A node that is no block collection. Nothing but a comment may follow it on its last line. */
static bool read_leaf(Quick *quick, long indent, Value *value, int depth)
{
    char first = quick_peek(quick, 0);
    Span text;
    if (first == '|' || first == '>') {
        if (!quick_block_scalar(quick, indent, &text) || !make_scalar(quick, text, false, value))
            return false;
    } else if (first == '[' || first == '{' || at_quote(quick)) {
        if (!read_flow_node(quick, value, depth))
            return false;
    } else if (!quick_plain(quick, false, &text) ||
               !quick_plain_continuation(quick, indent, &text) ||
               !make_scalar(quick, text, true, value)) {
        return false;
    }
    skip_to_token(quick);
    Quick margin = {.at = quick->line, .end = quick->end};
    quick_skip_spaces(&margin);
    return quick->at == quick->end || quick->at == margin.at;
}

static bool read_block_node(Quick *quick, long indent, Value *value, int depth);

/* What follows a key's colon or an item's dash. A list under a key need not be indented. */
static bool read_member(Quick *quick, long indent, bool after_key, Value *value, int depth)
{
    const char *line = quick->line;
    skip_to_token(quick);
    *value = VALUE_NIL;
    if (quick->at == quick->end || quick_column(quick) + (after_key && at_dash(quick)) <= indent)
        return true;
    if (after_key && quick->line == line)
        return read_leaf(quick, indent, value, depth);
    return read_block_node(quick, indent, value, depth);
}

static bool read_sequence(Quick *quick, Value *list, int depth)
{
    long indent = quick_column(quick);
    *list = value_list(quick->arena, &type_list, 0);
    while (quick_column(quick) == indent && at_dash(quick)) {
        Value item;
        quick->at++;
        if (!read_member(quick, indent, false, &item, depth + 1))
            return false;
        value_list_push(quick->arena, list, item);
    }
    return true;
}

static bool read_mapping(Quick *quick, long indent, Span key, Value *mapping, int depth)
{
    *mapping = value_map(map_new(quick->arena));
    do {
        Value value;
        if (!read_member(quick, indent, true, &value, depth + 1))
            return false;
        map_set(mapping->map, key, value);
        if (quick->at == quick->end || quick_column(quick) != indent)
            return true;
    } while (read_key(quick, false, &key));
    return false;
}

/* A collection ends at a token in another column. If no outer one takes that token, it is left
 * over at the end. */
static bool read_block_node(Quick *quick, long indent, Value *value, int depth)
{
    if (depth > DEPTH_LIMIT)
        return false;
    if (at_dash(quick))
        return read_sequence(quick, value, depth);
    Quick start = *quick;
    Span key;
    if (read_key(quick, false, &key))
        return read_mapping(quick, quick_column(&start), key, value, depth);
    *quick = start;
    return read_leaf(quick, indent, value, depth);
}

bool yaml_quick_read(Arena *arena, Span text, NumberMode numbers, Value *value)
{
    if (!text.length)
        return false;
    SCOPED(Buffer) scratch = {0};
    Quick quick = {arena, numbers, text.data, text.data + text.length, text.data, &scratch};
    Quick whole = quick;
    skip_to_token(&quick);
    if (!is_ordinary(whole, quick.at))
        return false;
    if (quick.at == quick.line && at_document_mark(&quick)) {
        if (*quick.at != '-' || quick_peek(&quick, 3) != '\n')
            return false;
        quick.at += 3;
        skip_to_token(&quick);
    }
    return read_block_node(&quick, -1, value, 0) && quick.at == quick.end;
}
