#include "fields.h"

#include <strings.h>

#include "keelson/value/yaml.h"

Value field_get(Value map, const char *name)
{
    Map *fields = field_map(map);
    const Value *exact = map_find(fields, span_of(name));
    if (exact)
        return *exact;
    MAP_EACH (entry, fields)
        if (strcasecmp(entry->key.data, name) == 0)
            return entry->value;
    return VALUE_NIL;
}

bool field_as_string(Arena *arena, Value scalar, Value *text)
{
    *text = scalar.type ? yaml_scalar_as_string(arena, scalar) : value_zero(&type_string);
    return value_kind(*text) == KIND_STRING;
}

const char *field_text(const Map *map, const char *key)
{
    Value value = map_get(map, key);
    return value_kind(value) == KIND_STRING ? value.string.data : "";
}

List field_list(const Map *map, const char *key)
{
    Value value = map_get(map, key);
    return value_kind(value) == KIND_LIST ? value.list : (List){0};
}

Map *field_map(Value value)
{
    return value_kind(value) == KIND_MAP ? value.map : NULL;
}

Value field_at_path(Map *map, Span path)
{
    for (;;) {
        size_t dot = span_find(path, span_of("."));
        const Value *found = map_find(map, dot == SPAN_NOT_FOUND ? path : span_slice(path, 0, dot));
        if (!found)
            return VALUE_NIL;
        if (dot == SPAN_NOT_FOUND)
            return *found;
        map = field_map(*found);
        path = span_from(path, dot + 1);
    }
}
