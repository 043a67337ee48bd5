#include "toml_reader.h"

#include "keelson/value/map.h"
#include "keelson/value/rune.h"

/* A dotted key, followed up to its last name. */
typedef struct {
    Map *table;
    int depth;
    Span name;
} Slot;

static const Type type_tables = {
    .name = "[]map[string]interface {}", .kind = KIND_LIST, .element = &type_map};

int toml_peek(const TomlReader *reader)
{
    return reader->at < reader->text.length ? (unsigned char)reader->text.data[reader->at] : -1;
}

bool toml_accept(TomlReader *reader, const char *text)
{
    bool found = span_starts_with(span_from(reader->text, reader->at), span_of(text));
    reader->at += found ? strlen(text) : 0;
    return found;
}

bool toml_accept_newline(TomlReader *reader)
{
    return toml_accept(reader, "\n") || toml_accept(reader, "\r\n");
}

void toml_skip_blanks(TomlReader *reader)
{
    while (toml_peek(reader) == ' ' || toml_peek(reader) == '\t')
        reader->at++;
}

bool toml_fail(const TomlReader *reader, const char *problem)
{
    size_t line = 1;
    for (size_t at = 0; at < reader->at; at++)
        line += reader->text.data[at] == '\n';
    return error_set_kind(reader->err, ERROR_INVALID, "toml: line %zu: %s", line, problem);
}

static bool check_depth(const TomlReader *reader, int depth)
{
    return depth <= VALUE_DEPTH_LIMIT ||
           error_set_kind(reader->err, ERROR_LIMIT,
                          "toml: tables and arrays are past the nesting limit of %d",
                          VALUE_DEPTH_LIMIT);
}

static void skip_comment(TomlReader *reader)
{
    toml_skip_blanks(reader);
    if (toml_accept(reader, "#")) {
        while (toml_peek(reader) >= 0 && toml_peek(reader) != '\n')
            reader->at++;
    }
}

static void skip_empty_lines(TomlReader *reader)
{
    do
        skip_comment(reader);
    while (toml_accept_newline(reader));
}

/* A header or braces define a table; a longer key only implies it. False if it is defined twice. */
static bool define_table(TomlReader *reader, const Map *table)
{
    Span address = {(const char *)&table, sizeof table};
    if (map_find(reader->defined, address))
        return toml_fail(reader, "a table is defined twice");
    map_set(reader->defined, value_string(reader->arena, address).string, VALUE_NIL);
    return true;
}

static Value new_table(TomlReader *reader)
{
    return value_map(map_new(reader->arena));
}

static bool read_name(TomlReader *reader, Span *name)
{
    Value string = VALUE_NIL;
    toml_skip_blanks(reader);
    size_t start = reader->at;
    while (toml_is_bare(toml_peek(reader)))
        reader->at++;
    if (reader->at > start)
        string = value_string(reader->arena, span_slice(reader->text, start, reader->at));
    else if (toml_peek(reader) != '"' && toml_peek(reader) != '\'')
        return toml_fail(reader, "expected a key");
    else if (!toml_read_string(reader, false, &string))
        return false;
    toml_skip_blanks(reader);
    *name = string.string;
    return true;
}

/* Moves the slot into the table of its name, which is made if it is new. */
static bool descend(TomlReader *reader, Slot *slot)
{
    if (!map_find(slot->table, slot->name))
        map_set(slot->table, slot->name, new_table(reader));
    Value inner = *map_find(slot->table, slot->name);
    if (inner.type == &type_tables)
        inner = inner.list.items[inner.list.count - 1];
    if (inner.type != &type_map)
        return toml_fail(reader, "a key is defined twice");
    slot->table = inner.map;
    return check_depth(reader, ++slot->depth);
}

static bool read_key(TomlReader *reader, Slot *slot)
{
    while (read_name(reader, &slot->name)) {
        if (!toml_accept(reader, "."))
            return true;
        if (!descend(reader, slot))
            return false;
    }
    return false;
}

static bool read_value(TomlReader *reader, Value *value, int depth);

static bool read_pair(TomlReader *reader, Slot slot)
{
    Value value = VALUE_NIL;
    if (!read_key(reader, &slot))
        return false;
    if (!toml_accept(reader, "="))
        return toml_fail(reader, "expected \"=\" after a key");
    if (map_find(slot.table, slot.name))
        return toml_fail(reader, "a key is defined twice");
    toml_skip_blanks(reader);
    if (!read_value(reader, &value, slot.depth + 1))
        return false;
    map_set(slot.table, slot.name, value);
    return true;
}

/* The members of an array or an inline table, up to `end`. */
static bool read_members(TomlReader *reader, Value *collection, const char *end, int depth)
{
    do {
        skip_empty_lines(reader);
        if (toml_accept(reader, end))
            return true;
        Value item = VALUE_NIL;
        if (collection->type == &type_map
                ? !read_pair(reader, (Slot){.table = collection->map, .depth = depth})
                : !read_value(reader, &item, depth + 1))
            return false;
        if (item.type)
            value_list_push(reader->arena, collection, item);
        skip_empty_lines(reader);
    } while (toml_accept(reader, ","));
    return toml_accept(reader, end) || toml_fail(reader, "expected a comma or a closing bracket");
}

static bool read_value(TomlReader *reader, Value *value, int depth)
{
    if (!check_depth(reader, depth))
        return false;
    if (toml_accept(reader, "[")) {
        *value = value_list(reader->arena, &type_list, 0);
        return read_members(reader, value, "]", depth);
    }
    if (toml_accept(reader, "{")) {
        *value = new_table(reader);
        return define_table(reader, value->map) && read_members(reader, value, "}", depth);
    }
    if (toml_peek(reader) == '"' || toml_peek(reader) == '\'')
        return toml_read_string(reader, true, value);
    return toml_read_word(reader, value);
}

/* Moves the slot from the root to the table that the header names. */
static bool read_header(TomlReader *reader, Slot *slot)
{
    bool is_array = toml_accept(reader, "[");
    if (!read_key(reader, slot))
        return false;
    if (!toml_accept(reader, is_array ? "]]" : "]"))
        return toml_fail(reader, "a header is not closed");
    if (!map_find(slot->table, slot->name))
        map_set(slot->table, slot->name, is_array ? value_zero(&type_tables) : new_table(reader));
    Value *named = map_find(slot->table, slot->name);
    if (is_array && named->type == &type_tables)
        value_list_push(reader->arena, named, new_table(reader));
    else if (is_array || named->type != &type_map)
        return toml_fail(reader, "a key is defined twice");
    return descend(reader, slot) && define_table(reader, slot->table);
}

static bool check_characters(TomlReader reader)
{
    if (!rune_text_is_valid(reader.text))
        return toml_fail(&reader, "the text is not UTF-8");
    while (toml_peek(&reader) >= 0) {
        if (toml_accept_newline(&reader) || toml_accept(&reader, "\t"))
            continue;
        if (iscntrl(toml_peek(&reader)))
            return toml_fail(&reader, "control characters are not allowed");
        reader.at++;
    }
    return true;
}

bool toml_read(Arena *arena, Span text, Value *table, Error *err)
{
    TomlReader reader = {arena, text, 0, map_new(arena), err};
    if (!check_characters(reader))
        return false;
    toml_accept(&reader, "\uFEFF");
    Slot root = {.table = map_new(arena)};
    Slot current = root;
    for (skip_empty_lines(&reader); toml_peek(&reader) >= 0; skip_empty_lines(&reader)) {
        bool is_header = toml_accept(&reader, "[");
        if (is_header)
            current = root;
        if (is_header ? !read_header(&reader, &current) : !read_pair(&reader, current))
            return false;
        skip_comment(&reader);
        if (toml_peek(&reader) >= 0 && !toml_accept_newline(&reader))
            return toml_fail(&reader, "expected the end of the line");
    }
    *table = value_map(root.table);
    return true;
}
