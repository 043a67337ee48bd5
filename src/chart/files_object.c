#include "file_pattern.h"
#include "keelson/base/base64.h"
#include "keelson/template/function.h"
#include "keelson/value/yaml.h"
#include "objects.h"

enum {
    AS_TEXT,
    AS_BYTES,
    AS_BASE64,
};

static Span named_content(const Call *call)
{
    const Value *file = map_find(call->receiver.map, call->args[0].string);
    return file ? file->string : span_of("");
}

static bool files_get(Call *call)
{
    const Type *type = call->function->variant == AS_BYTES ? &type_bytes : &type_string;
    return call_return(call, (Value){.type = type, .string = named_content(call)});
}

static bool files_lines(Call *call)
{
    Span rest = named_content(call);
    Value lines = value_list(call->arena, &type_string_list, 0);
    while (rest.length > 0)
        value_list_push(call->arena, &lines, value_string(call->arena, span_take(&rest, '\n')));
    return call_return(call, lines);
}

/* As in Helm, a malformed pattern matches every file. */
static bool files_glob(Call *call)
{
    AUTO(Regex) pattern = file_pattern_compile(call->args[0].string.data);
    Map *matched = map_new(call->arena);
    MAP_EACH (file, call->receiver.map)
        if (!pattern || regex_matches(pattern, file->key))
            map_set(matched, file->key, file->value);
    return call_return(call, (Value){.type = call->receiver.type, .map = matched});
}

/* The `data` of a ConfigMap or a Secret, keyed by the last part of each path. */
static bool files_as_data(Call *call)
{
    Map *data = map_new(call->arena);
    MAP_EACH (file, call->receiver.map) {
        Value content = value_string_borrowed(file->value.string);
        if (call->function->variant == AS_BASE64) {
            SCOPED(Buffer) encoded = {0};
            base64_encode(&encoded, content.string.data, content.string.length);
            content = value_string(call->arena, span_of_buffer(&encoded));
        }
        map_put(data, basename(file->key.data), content);
    }
    SCOPED(Buffer) yaml = {0};
    if (!yaml_write(&yaml, value_map(data), YAML_COMPACT, NULL))
        return call_return_text(call, span_of(""));
    buffer_truncate(&yaml, yaml.length - 1);
    return call_return_buffer(call, &yaml);
}

static const Function files_methods[] = {
    {"AsConfig", "", files_as_data, AS_TEXT},
    {"AsSecrets", "", files_as_data, AS_BASE64},
    {"Get", "s", files_get, AS_TEXT},
    {"GetBytes", "s", files_get, AS_BYTES},
    {"Glob", "s", files_glob, 0},
    {"Lines", "s", files_lines, 0},
    {0},
};

static const Type type_files = {
    .name = "engine.files",
    .kind = KIND_MAP,
    .element = &type_bytes,
    .methods = files_methods,
};

Value files_object(Arena *arena, const ChartFiles *files)
{
    Map *by_name = map_new(arena);
    VECTOR_EACH (file, files)
        map_put(by_name, file->name, (Value){.type = &type_bytes, .string = file->content});
    return (Value){.type = &type_files, .map = by_name};
}
