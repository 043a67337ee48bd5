#include "functions.h"

#include "keelson/value/origin.h"

static Value empty_string(void)
{
    return value_zero(&type_string);
}

static bool make_dictionary(Call *call)
{
    Map *map = map_new(call->arena);
    for (size_t i = 0; i < call->count; i += 2) {
        Span key = {0};
        if (!convert_to_text(call, call->args[i], &key))
            return false;
        map_set(map, key, i + 1 < call->count ? call->args[i + 1] : empty_string());
    }
    return call_return(call, value_map(map));
}

static bool get(Call *call)
{
    const Value *found = map_find(call->args[0].map, call->args[1].string);
    return call_return(call, found ? *found : empty_string());
}

static bool set(Call *call)
{
    if (!call->args[0].map)
        return error_set(call->err, "assignment to entry in nil map");
    map_drop_origins(call->args[0].map, call->args[1].string);
    map_set(call->args[0].map, call->args[1].string, call->args[2]);
    return call_return(call, call->args[0]);
}

static void discard(Map *map, Span key)
{
    map_drop_origins(map, key);
    map_remove(map, key);
}

static bool unset(Call *call)
{
    discard(call->args[0].map, call->args[1].string);
    return call_return(call, call->args[0]);
}

static bool has_key(Call *call)
{
    map_note_presence(call->args[0].map, call->args[1].string);
    return call_return(call, value_bool(map_find(call->args[0].map, call->args[1].string)));
}

static bool pluck(Call *call)
{
    call->result = value_list(call->arena, &type_list, 0);
    for (size_t i = 1; i < call->count; i++) {
        const Value *found = map_find(call->args[i].map, call->args[0].string);
        if (found)
            value_list_push(call->arena, &call->result, *found);
    }
    return true;
}

/* The variant is true for the keys. */
static bool list_entries(Call *call)
{
    bool keys = call->function->variant;
    call->result = value_list(call->arena, keys ? &type_string_list : &type_list, 0);
    for (size_t i = 0; i < call->count; i++) {
        if (!call_check_list(call, call->result.list.count + map_count(call->args[i].map)))
            return false;
        MAP_EACH (entry, call->args[i].map)
            value_list_push(call->arena, &call->result,
                            keys ? value_string_borrowed(entry->key) : entry->value);
    }
    return true;
}

static bool pick(Call *call)
{
    Map *picked = map_new(call->arena);
    for (size_t i = 1; i < call->count; i++) {
        const Value *found = map_find(call->args[0].map, call->args[i].string);
        if (found)
            map_set(picked, call->args[i].string, *found);
    }
    return call_return(call, value_map(picked));
}

static bool omit(Call *call)
{
    Map *rest = map_clone(call->arena, call->args[0].map);
    for (size_t i = 1; i < call->count; i++)
        discard(rest, call->args[i].string);
    return call_return(call, value_map(rest));
}

static bool expect_type(Call *call, Value value, const Type *type)
{
    return value.type == type ||
           error_set(call->err, "interface conversion: the value is %s, not %s",
                     value_type_name(value), type->name);
}

/* The arguments are keys, a default, and the map. */
static bool dig(Call *call)
{
    if (call->count < 3)
        return error_set(call->err, "dig needs at least three arguments");
    size_t depth = call->count - 2;
    for (size_t i = 0; i < depth; i++) {
        if (!expect_type(call, call->args[i], &type_string))
            return false;
    }
    const Value *found = &call->args[depth + 1];
    for (size_t i = 0; i < depth && found; i++) {
        if (!expect_type(call, *found, &type_map))
            return false;
        found = map_find(found->map, call->args[i].string);
    }
    return call_return(call, found ? *found : call->args[depth]);
}

const Function dictionary_functions[] = {
    {"dict", "a*", make_dictionary, 0},
    {"get", "ms", get, 0},
    {"set", "msa", set, 0},
    {"unset", "ms", unset, 0},
    {"hasKey", "ms", has_key, 0},
    {"pluck", "sm*", pluck, 0},
    {"keys", "m*", list_entries, true},
    {"values", "m", list_entries, false},
    {"pick", "ms*", pick, 0},
    {"omit", "ms*", omit, 0},
    {"dig", "a*", dig, 0},
    {0},
};
