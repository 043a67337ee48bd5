/* The --set family. An assignment is read as a path of keys and indexes, then a value. */
#include <strings.h>

#include "fields.h"
#include "keelson/chart/values.h"
#include "keelson/value/json.h"
#include "merge.h"

typedef struct {
    Arena *arena;
    const char *at;
    AssignStyle style;
    const AssignFiles *files;
} Scanner;

static bool accept(Scanner *scanner, char character)
{
    if (*scanner->at != character)
        return false;
    scanner->at++;
    return true;
}

/* Reads up to one of `stops` that has no backslash before it. */
static Span read_until(Scanner *scanner, const char *stops)
{
    SCOPED(Buffer) text = {0};
    while (*scanner->at && !strchr(stops, *scanner->at)) {
        if (scanner->style != ASSIGN_LITERAL && accept(scanner, '\\') && !*scanner->at)
            break;
        buffer_append_byte(&text, *scanner->at++);
    }
    return value_string(scanner->arena, span_of_buffer(&text)).string;
}

static Value typed_value(Span text)
{
    int64_t number = 0;
    if (strcasecmp(text.data, "true") == 0 || strcasecmp(text.data, "false") == 0)
        return value_bool(text.length == strlen("true"));
    if (strcasecmp(text.data, "null") == 0)
        return VALUE_NIL;
    if ((text.data[0] != '0' || text.length == 1) && number_parse_int(text, 10, &number))
        return value_int64(number);
    return value_string_borrowed(text);
}

static bool read_scalar(Scanner *scanner, const char *stops, Value *value, Error *err)
{
    Span text = read_until(scanner, stops);
    if (scanner->style == ASSIGN_FILE)
        return scanner->files->read(scanner->files->context, text.data, value, err);
    *value = scanner->style == ASSIGN_TYPED ? typed_value(text) : value_string_borrowed(text);
    return true;
}

static bool read_list(Scanner *scanner, Value *list, Error *err)
{
    *list = value_list(scanner->arena, &type_list, 0);
    do {
        Value item = VALUE_NIL;
        if (!read_scalar(scanner, ",}", &item, err))
            return false;
        value_list_push(scanner->arena, list, item);
    } while (accept(scanner, ','));
    return accept(scanner, '}') || error_set_kind(err, ERROR_INVALID, "a list lacks its closing }");
}

/* The JSON value runs to the first comma outside its strings and brackets. */
static bool read_json(Scanner *scanner, Value *value, Error *err)
{
    const char *start = scanner->at;
    bool in_string = false;
    for (int depth = 0; *scanner->at && (in_string || depth > 0 || *scanner->at != ',');) {
        char character = *scanner->at++;
        if (character == '"')
            in_string = !in_string;
        else if (in_string)
            scanner->at += character == '\\' && *scanner->at;
        else
            depth +=
                (character == '{' || character == '[') - (character == '}' || character == ']');
    }
    Span text = span_trim((Span){start, (size_t)(scanner->at - start)});
    *value = VALUE_NIL;
    return text.length == 0 || json_read(scanner->arena, text, NUMBERS_AS_FLOAT, value, err);
}

static bool read_value(Scanner *scanner, Value *value, Error *err)
{
    if (scanner->style == ASSIGN_JSON)
        return read_json(scanner, value, err);
    if (scanner->style == ASSIGN_LITERAL)
        return read_scalar(scanner, "", value, err);
    if (!*scanner->at) {
        *value = value_zero(&type_string);
        return true;
    }
    if (accept(scanner, '{'))
        return read_list(scanner, value, err);
    return read_scalar(scanner, ",", value, err);
}

static bool assign_key(Scanner *scanner, Map *map, int depth, Error *err);
static bool assign_index(Scanner *scanner, Value *list, int depth, Error *err);

/* Follows the rest of the path from `slot`, making the maps and lists that are missing. */
static bool assign_rest(Scanner *scanner, Value *slot, int depth, Error *err)
{
    if (accept(scanner, '='))
        return read_value(scanner, slot, err);
    if (depth >= ASSIGNMENT_DEPTH_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "the path is deeper than the limit of %d",
                              ASSIGNMENT_DEPTH_LIMIT);
    if (accept(scanner, '[')) {
        if (slot->type && value_kind(*slot) != KIND_LIST)
            return error_set_kind(err, ERROR_INVALID, "it is already set, and not to a list");
        return assign_index(scanner, slot, depth + 1, err);
    }
    if (!accept(scanner, '.'))
        return error_set_kind(err, ERROR_INVALID, "no value is given; write KEY=VALUE");
    if (!field_map(*slot))
        *slot = value_map(map_new(scanner->arena));
    return assign_key(scanner, slot->map, depth + 1, err);
}

static bool assign_index(Scanner *scanner, Value *list, int depth, Error *err)
{
    int64_t index = 0;
    if (!number_parse_int(read_until(scanner, "]"), 10, &index) || index < 0 ||
        !accept(scanner, ']'))
        return error_set_kind(err, ERROR_INVALID, "an index is a number from 0 up, as in a[0]");
    if (index > ASSIGNMENT_INDEX_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "the index is past the limit of %d",
                              ASSIGNMENT_INDEX_LIMIT);
    List before = list->type ? list->list : (List){0};
    if ((size_t)index >= before.count) {
        *list = value_list(scanner->arena, &type_list, (size_t)index + 1);
        for (size_t i = 0; i < before.count; i++)
            list->list.items[i] = before.items[i];
    }
    return assign_rest(scanner, &list->list.items[index], depth, err);
}

static bool assign_key(Scanner *scanner, Map *map, int depth, Error *err)
{
    Span key = read_until(scanner, scanner->style == ASSIGN_LITERAL ? "=[." : "=[.,");
    const Value *found = map_find(map, key);
    Value value = found ? *found : VALUE_NIL;
    if (found && *scanner->at == '.' && !field_map(value))
        return error_set_kind(err, ERROR_INVALID, "%s: it is already set, and not to a map",
                              key.data);
    if (found && *scanner->at == '[' && !value.type)
        return error_set_kind(err, ERROR_INVALID, "%s: it is already set, and not to a list",
                              key.data);
    bool is_parent = *scanner->at == '.';
    if (!assign_rest(scanner, &value, depth, err))
        return error_wrap(err, "%s", key.data);
    if (is_parent && map_count(value.map) == 0)
        return error_set_kind(err, ERROR_INVALID, "%s: the key after it is empty", key.data);
    if (key.length > 0)
        map_set(map, key, value);
    return true;
}

bool values_assign(Arena *arena, Map *values, const char *text, AssignStyle style,
                   const AssignFiles *files, Error *err)
{
    Span whole = span_trim(span_of(text));
    if (style == ASSIGN_JSON && span_starts_with(whole, span_of("{"))) {
        Value object = VALUE_NIL;
        if (!json_read(arena, whole, NUMBERS_AS_FLOAT, &object, err))
            return false;
        merge_over(values, object.map);
        return true;
    }
    for (Scanner scanner = {arena, text, style, files}; *scanner.at; accept(&scanner, ','))
        if (!assign_key(&scanner, values, 0, err))
            return false;
    return true;
}

bool values_merge_map(Arena *arena, Map *values, Map *upper, Error *err)
{
    Value copy = VALUE_NIL;
    if (!value_copy(arena, value_map(upper), &copy, err))
        return false;
    merge_over(values, copy.map);
    return true;
}

static void take_changes(Map *upper, const Map *values)
{
    MAP_EACH (entry, upper) {
        const Value *now = map_find(values, entry->key);
        if (now && field_map(entry->value) && field_map(*now))
            take_changes(entry->value.map, now->map);
        else if (now)
            entry->value = *now;
    }
}

bool values_assign_over(Arena *arena, Map *values, Map *upper, const char *text, AssignStyle style,
                        Error *err)
{
    if (!values_merge_map(arena, values, upper, err) ||
        !values_assign(arena, values, text, style, NULL, err))
        return false;
    take_changes(upper, values);
    return true;
}
