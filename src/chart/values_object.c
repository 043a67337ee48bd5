#include "fields.h"
#include "keelson/template/function.h"
#include "keelson/value/yaml.h"
#include "objects.h"

static bool values_as_map(Call *call)
{
    Map *values = call->receiver.map;
    size_t count = 0;
    map_peek_entries(values, &count);
    return call_return(call, value_map(count ? values : map_clone(call->arena, values)));
}

static bool values_yaml(Call *call)
{
    SCOPED(Buffer) yaml = {0};
    return yaml_write(&yaml, call->receiver, YAML_COMPACT, call->err) &&
           call_return_buffer(call, &yaml);
}

/* A map with one type of element, such as .Files, is no table. As one it could be given any value,
 * which its own methods would misread. */
static bool values_table(Call *call)
{
    Span path = call->args[0].string;
    Value table = field_at_path(call->receiver.map, path);
    if (!field_map(table) || table.type->element)
        return error_set(call->err, "there is no map at \"%s\"", path.data);
    return call_return(call, values_object(table.map));
}

static bool values_path_value(Call *call)
{
    Span path = call->args[0].string;
    const char *dot = strrchr(path.data, '.');
    Map *holder = call->receiver.map;
    if (dot)
        holder = field_map(field_at_path(holder, span_slice(path, 0, (size_t)(dot - path.data))));
    const Value *found = map_find(holder, span_of(dot ? dot + 1 : path.data));
    if (!found || found->type == &type_map)
        return error_set(call->err, "there is no single value at \"%s\"", path.data);
    return call_return(call, *found);
}

static const Function values_methods[] = {
    {"AsMap", "", values_as_map, 0},
    {"PathValue", "s", values_path_value, 0},
    {"Table", "s", values_table, 0},
    {"YAML", "", values_yaml, 0},
    {0},
};

static const Type type_values = {
    .name = "common.Values",
    .kind = KIND_MAP,
    .methods = values_methods,
};

Value values_object(Map *values)
{
    return (Value){.type = &type_values, .map = values};
}
