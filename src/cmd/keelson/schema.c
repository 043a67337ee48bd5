/* `keelson schema`: the CRD's schema in JSON Schema's own words. */
#include <stdio.h>

#include "chart_input.h"
#include "commands.h"
#include "keelson/base/built_in.h"
#include "keelson/base/flags.h"
#include "keelson/sandbox/sandbox.h"
#include "keelson/value/json.h"
#include "keelson/value/yaml.h"
#include "values_schema.h"

static Map *member(const Map *map, const char *key)
{
    return value_as_map(map_get(map, key));
}

static Value list_of(Arena *arena, const char *first, const char *second)
{
    Value list = value_list(arena, &type_list, 0);
    value_list_push(arena, &list, value_text(arena, first));
    if (second)
        value_list_push(arena, &list, value_text(arena, second));
    return list;
}

/* The API server refuses a field that it does not know, when kubectl or Flux applies it. */
static void translate(Arena *arena, Map *schema)
{
    if (!schema)
        return;
    if (member(schema, "properties") &&
        !value_is_true(map_get(schema, "x-kubernetes-preserve-unknown-fields")))
        map_put(schema, "additionalProperties", value_bool(false));
    if (value_is_true(map_get(schema, "x-kubernetes-int-or-string")))
        map_put(schema, "type", list_of(arena, "integer", "string"));
    Map *all = map_clone(arena, schema);
    MAP_EACH (entry, all)
        if (span_starts_with(entry->key, span_of("x-kubernetes-")) || span_is(entry->key, "format"))
            map_remove(schema, entry->key);
    MAP_EACH (property, member(schema, "properties"))
        translate(arena, value_as_map(property->value));
    translate(arena, member(schema, "items"));
    translate(arena, member(schema, "additionalProperties"));
}

static Map *release_schema(Arena *arena, Error *err)
{
    Value crd;
    if (!yaml_read(arena, span_of(release_crd_yaml), NUMBERS_EXACT, &crd, err))
        return NULL;
    const Map *spec = member(crd.map, "spec");
    const Map *version = value_as_map(map_get(spec, "versions").list.items[0]);
    Map *schema = member(member(version, "schema"), "openAPIV3Schema");
    translate(arena, schema);
    AUTO(char) api_version = text_format("%s/%s", map_get(spec, "group").string.data,
                                         map_get(version, "name").string.data);
    Map *properties = member(schema, "properties");
    map_put(member(properties, "apiVersion"), "enum", list_of(arena, api_version, NULL));
    map_put(member(properties, "kind"), "enum",
            list_of(arena, map_get(member(spec, "names"), "kind").string.data, NULL));
    map_put(schema, "$schema", value_text(arena, "http://json-schema.org/draft-07/schema#"));
    return schema;
}

/* `context` is the chart, or NULL. */
static bool write_confined(void *context, Buffer *out, Error *err)
{
    ChartInput *input = context;
    SCOPED(Arena) arena = {0};
    Map *schema = release_schema(&arena, err);
    const Chart *chart = schema && input ? chart_input_load(input, err) : NULL;
    Map *values =
        chart ? values_schema_make(&arena, chart, "#/properties/spec/properties/values", err)
              : NULL;
    if (!schema || (input && !values))
        return false;
    if (values)
        map_put(member(member(member(schema, "properties"), "spec"), "properties"), "values",
                value_map(values));
    return json_encode(out, value_map(schema), JSON_INDENT, err);
}

bool command_schema(int argc, char **argv, Error *err)
{
    const char *path = NULL;
    const Flag flags[] = {
        {"chart", 0, "PATH", "a chart folder or archive, whose values it is to include",
         .text = &path},
    };
    const Syntax syntax = {
        .usage = "keelson schema [--chart PATH]",
        .summary = "Prints the JSON Schema of a ChartRelease, for editors and kubeconform.\n\n"
                   "Example: keelson schema > chartrelease_v1alpha1.json",
        .flags = flags,
        .flag_count = LENGTH(flags),
    };
    SCOPED(TextList) operands = {0};
    FlagsResult parsed = flags_parse(&syntax, argc, argv, &operands, err);
    if (parsed != FLAGS_PARSED)
        return parsed == FLAGS_HELP_SHOWN;
    SCOPED(ChartInput) chart = {0};
    SCOPED(Buffer) out = {0};
    if ((path && !chart_input_read(&chart, path, err)) ||
        !sandbox_call(write_confined, path ? &chart : NULL, &out, err))
        return false;
    AUTO(char) printable = text_printable_json(buffer_text(&out));
    puts(printable);
    return true;
}
