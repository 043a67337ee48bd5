#include "keelson/value/value.h"

#include <ctype.h>

#include "encoding.h"
#include "keelson/value/map.h"

/* A value whose parts are shared stands for a tree that can be exponentially larger than itself. */
enum {
    VISIT_LIMIT = 4000000
};

const Type type_bool = {.name = "bool", .kind = KIND_BOOL};
const Type type_int = {.name = "int", .kind = KIND_INT, .kind_name = "int"};
const Type type_int64 = {.name = "int64", .kind = KIND_INT};
const Type type_uint8 = {.name = "uint8", .kind = KIND_UINT, .kind_name = "uint8"};
const Type type_uint64 = {.name = "uint64", .kind = KIND_UINT};
const Type type_float64 = {.name = "float64", .kind = KIND_FLOAT};
const Type type_complex128 = {.name = "complex128", .kind = KIND_COMPLEX};
const Type type_string = {.name = "string", .kind = KIND_STRING};
const Type type_bytes = {.name = "[]uint8", .kind = KIND_BYTES, .element = &type_uint8};
const Type type_list = {.name = "[]interface {}", .kind = KIND_LIST};
const Type type_string_list = {.name = "[]string", .kind = KIND_LIST, .element = &type_string};
const Type type_int_list = {.name = "[]int", .kind = KIND_LIST, .element = &type_int};
const Type type_map = {.name = "map[string]interface {}", .kind = KIND_MAP};
const Type type_string_map = {
    .name = "map[string]string", .kind = KIND_MAP, .element = &type_string};

Value value_string(Arena *arena, Span text)
{
    const char *copy = text.length ? arena_copy(arena, text.data, text.length) : "";
    return value_string_borrowed((Span){copy, text.length});
}

Value value_text(Arena *arena, const char *text)
{
    return value_string(arena, span_of(text));
}

static Value *copy_items(Arena *arena, const Value *items, size_t count, size_t capacity)
{
    Value *copy = arena_new(arena, capacity * sizeof *copy);
    if (count)
        memcpy(copy, items, count * sizeof *copy);
    return copy;
}

Value value_list(Arena *arena, const Type *type, size_t count)
{
    return (Value){.type = type, .list = {arena_new(arena, count * sizeof(Value)), count}};
}

/* The capacity is the count rounded up to a power of two. */
void value_list_push(Arena *arena, Value *list, Value item)
{
    size_t count = list->list.count;
    if ((count & (count - 1)) == 0)
        list->list.items = copy_items(arena, list->list.items, count, count ? count * 2 : 1);
    list->list.items[list->list.count++] = item;
}

Value value_object(Arena *arena, const Type *type, const Value *fields, void *state)
{
    size_t count = encoding_field_count(type);
    return (Value){.type = type, .object = {copy_items(arena, fields, count, count), state}};
}

Value *value_field(Value object, Span name)
{
    Kind kind = value_kind(object);
    if ((kind != KIND_STRUCT && kind != KIND_POINTER) || !object.object.fields)
        return NULL;
    for (const Field *field = object.type->fields; field && field->name; field++) {
        if (span_is(name, field->name) && !islower((unsigned char)field->name[0]))
            return &object.object.fields[field - object.type->fields];
    }
    return NULL;
}

Value value_zero(const Type *type)
{
    if (type && (type->kind == KIND_STRING || type->kind == KIND_BYTES))
        return (Value){.type = type, .string = {"", 0}};
    return (Value){.type = type, .list = {NULL, 0}};
}

bool value_is_nil(Value value)
{
    switch (value_kind(value)) {
    case KIND_NIL:
        return true;
    case KIND_LIST:
        return !value.list.items;
    case KIND_MAP:
        return !value.map;
    case KIND_POINTER:
        return !value.object.fields && !value.object.state;
    default:
        return false;
    }
}

bool value_is_true(Value value)
{
    switch (value_kind(value)) {
    case KIND_BOOL:
        return value.boolean;
    case KIND_INT:
    case KIND_UINT:
        return value.integer != 0;
    case KIND_FLOAT:
        return value.number != 0;
    case KIND_COMPLEX:
        return value.number != 0 || value.imaginary != 0;
    case KIND_STRING:
    case KIND_BYTES:
        return value.string.length > 0;
    case KIND_LIST:
        return value.list.count > 0;
    case KIND_MAP:
        return !map_is_empty(value.map);
    default:
        return !value_is_nil(value);
    }
}

const char *value_type_name(Value value)
{
    return value.type ? value.type->name : "<nil>";
}

const char *value_kind_name(Value value)
{
    static const char *const names[] = {
        [KIND_NIL] = "invalid",   [KIND_BOOL] = "bool",     [KIND_INT] = "int64",
        [KIND_UINT] = "uint64",   [KIND_FLOAT] = "float64", [KIND_COMPLEX] = "complex128",
        [KIND_STRING] = "string", [KIND_BYTES] = "slice",   [KIND_LIST] = "slice",
        [KIND_MAP] = "map",       [KIND_STRUCT] = "struct", [KIND_POINTER] = "ptr",
    };
    return value.type && value.type->kind_name ? value.type->kind_name : names[value_kind(value)];
}

/* The items of a list or the fields of an object. */
static List parts_of(Value value)
{
    if (value_kind(value) == KIND_LIST)
        return value.list;
    return (List){value.object.fields, value.object.fields ? encoding_field_count(value.type) : 0};
}

static bool unshare(Arena *arena, Value *value, int depth, size_t *visits)
{
    if (depth > VALUE_DEPTH_LIMIT || ++*visits > VISIT_LIMIT)
        return false;
    if (value_kind(*value) < KIND_LIST || value_is_nil(*value))
        return true;
    if (value_kind(*value) == KIND_MAP) {
        size_t count = 0;
        map_peek_entries(value->map, &count); /* sorts once, for every later copy */
        value->map = map_clone(arena, value->map);
        MapEntry *entries = map_peek_entries(value->map, &count);
        for (size_t i = 0; i < count; i++) {
            if (!unshare(arena, &entries[i].value, depth + 1, visits))
                return false;
        }
        return true;
    }
    List parts = parts_of(*value);
    Value *copy = copy_items(arena, parts.items, parts.count, parts.count);
    *(value_kind(*value) == KIND_LIST ? &value->list.items : &value->object.fields) = copy;
    for (size_t i = 0; i < parts.count; i++) {
        if (!unshare(arena, &copy[i], depth + 1, visits))
            return false;
    }
    return true;
}

bool value_copy(Arena *arena, Value value, Value *copy, Error *err)
{
    size_t visits = 0;
    if (!unshare(arena, &value, 0, &visits))
        return error_set_kind(err, ERROR_LIMIT,
                              "a value to copy is past the limit of %d levels or %d parts",
                              VALUE_DEPTH_LIMIT, VISIT_LIMIT);
    *copy = value;
    return true;
}

static bool equal(Value a, Value b, int depth, size_t *visits);

static bool maps_equal(Map *a, Map *b, int depth, size_t *visits)
{
    if (a == b)
        return true;
    size_t counts[2];
    map_peek_entries(a, &counts[0]);
    map_peek_entries(b, &counts[1]);
    if (!counts[0] || !counts[1])
        return map_is_empty(a) == map_is_empty(b);
    if (map_count(a) != map_count(b))
        return false;
    MAP_EACH (entry, a) {
        const Value *other = map_find(b, entry->key);
        if (!other || !equal(entry->value, *other, depth + 1, visits))
            return false;
    }
    return true;
}

static bool parts_equal(List a, List b, int depth, size_t *visits)
{
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count && a.items != b.items; i++) {
        if (!equal(a.items[i], b.items[i], depth + 1, visits))
            return false;
    }
    return true;
}

static bool equal(Value a, Value b, int depth, size_t *visits)
{
    if (a.type != b.type || value_is_nil(a) != value_is_nil(b) || depth > VALUE_DEPTH_LIMIT ||
        ++*visits > VISIT_LIMIT)
        return false;
    switch (value_kind(a)) {
    case KIND_NIL:
        return true;
    case KIND_BOOL:
        return a.boolean == b.boolean;
    case KIND_INT:
    case KIND_UINT:
        return a.integer == b.integer;
    case KIND_FLOAT:
        return a.number == b.number;
    case KIND_COMPLEX:
        return a.number == b.number && a.imaginary == b.imaginary;
    case KIND_STRING:
    case KIND_BYTES:
        return span_equal(a.string, b.string);
    case KIND_MAP:
        return maps_equal(a.map, b.map, depth, visits);
    default:
        return parts_equal(parts_of(a), parts_of(b), depth, visits);
    }
}

bool value_equal(Value a, Value b)
{
    size_t visits = 0;
    return equal(a, b, 0, &visits);
}
