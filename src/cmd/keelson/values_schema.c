#include "values_schema.h"

#include "keelson/value/json.h"

/* Keywords whose values are maps of schemas, and those whose values are data. */
static const char *const schema_maps[] = {"properties", "patternProperties", "definitions",
                                          "$defs",      "dependentSchemas",  NULL};
static const char *const data_keywords[] = {"const", "default", "enum", "examples", NULL};

static bool is_among(Span word, const char *const *words)
{
    for (; *words; words++)
        if (span_is(word, *words))
            return true;
    return false;
}

/* A reference to another document is dropped, since an editor would fetch it. */
static void rebase_reference(Arena *arena, Map *schema, const char *pointer)
{
    Value reference = map_get(schema, "$ref");
    const char *target = value_kind(reference) == KIND_STRING ? reference.string.data : "";
    AUTO(char) rebased = text_equal(target, "#") || text_starts_with(target, "#/")
                             ? text_format("%s%s", pointer, target + 1)
                             : NULL;
    map_remove(schema, span_of("$ref"));
    if (rebased)
        map_put(schema, "$ref", value_text(arena, rebased));
}

/* The defaults or another file of values may give a required key, but not one in a list's item. */
static void adapt(Arena *arena, Value value, const char *pointer, bool is_merged)
{
    for (size_t i = 0; value_kind(value) == KIND_LIST && i < value.list.count; i++)
        adapt(arena, value.list.items[i], pointer, is_merged);
    Map *schema = value_as_map(value);
    if (!schema)
        return;
    rebase_reference(arena, schema, pointer);
    map_remove(schema, span_of("$id"));
    map_remove(schema, span_of("$schema"));
    if (is_merged)
        map_remove(schema, span_of("required"));
    /* Without its required keys, more than one choice may fit. */
    if (is_merged && map_find(schema, span_of("oneOf")) && !map_find(schema, span_of("anyOf")))
        map_put(schema, "anyOf", map_get(schema, "oneOf"));
    if (is_merged)
        map_remove(schema, span_of("oneOf"));
    MAP_EACH (entry, schema) {
        bool stays_merged = is_merged && !span_is(entry->key, "items") &&
                            !span_is(entry->key, "if") && !span_is(entry->key, "not");
        if (is_among(entry->key, schema_maps))
            MAP_EACH (named, value_as_map(entry->value))
                adapt(arena, named->value, pointer, stays_merged);
        else if (!is_among(entry->key, data_keywords))
            adapt(arena, entry->value, pointer, stays_merged);
    }
}

static Map *ensure(Arena *arena, Map *map, Span key)
{
    if (!map_find(map, key))
        map_set(map, key, value_map(map_new(arena)));
    return value_as_map(*map_find(map, key));
}

static bool has_own_shape(const Map *schema)
{
    return map_find(schema, span_of("$ref")) || map_find(schema, span_of("additionalProperties")) ||
           map_find(schema, span_of("patternProperties"));
}

/* A default says nothing of its type: a chart may take a text where its default is a number. */
static void add_defaults(Arena *arena, Map *schema, Value defaults)
{
    if (!schema || has_own_shape(schema))
        return;
    if (map_is_empty(value_as_map(defaults))) {
        if (defaults.type && !map_find(schema, span_of("default")))
            map_put(schema, "default", defaults);
        return;
    }
    Map *properties = ensure(arena, schema, span_of("properties"));
    MAP_EACH (entry, properties ? defaults.map : NULL)
        add_defaults(arena, ensure(arena, properties, entry->key), entry->value);
}

static bool add_subchart(Arena *arena, Map *properties, const Chart *subchart, Span name,
                         const char *pointer, Error *err)
{
    Map *own = ensure(arena, properties, name);
    if (!own || map_find(own, span_of("allOf")) || strpbrk(name.data, "/~%"))
        return true;
    AUTO(char) place = text_format("%s/properties/%s/allOf/0", pointer, name.data);
    Map *schema = values_schema_make(arena, subchart, place, err);
    if (!schema)
        return false;
    /* The parent's conditions, such as `enabled`, are among a subchart's values. */
    map_remove(schema, span_of("additionalProperties"));
    Value all = value_list(arena, &type_list, 0);
    value_list_push(arena, &all, value_map(schema));
    map_put(own, "allOf", all);
    return true;
}

static bool add_subcharts(Arena *arena, Map *schema, const Chart *chart, const char *pointer,
                          Error *err)
{
    Value listed = map_get(chart->metadata, "dependencies");
    Map *properties = chart->subcharts.count ? ensure(arena, schema, span_of("properties")) : NULL;
    for (size_t i = 0; properties && value_kind(listed) == KIND_LIST && i < listed.list.count;
         i++) {
        const Map *dependency = value_as_map(listed.list.items[i]);
        Value name = map_get(dependency, "name"), alias = map_get(dependency, "alias");
        const Chart *subchart =
            value_kind(name) == KIND_STRING ? chart_find_subchart(chart, name.string.data) : NULL;
        if (subchart && !chart_is_library(subchart) &&
            !add_subchart(arena, properties, subchart,
                          value_kind(alias) == KIND_STRING ? alias.string : name.string, pointer,
                          err))
            return false;
    }
    return true;
}

Map *values_schema_make(Arena *arena, const Chart *chart, const char *pointer, Error *err)
{
    Value written = VALUE_NIL;
    if (chart->schema.length && !json_read(arena, chart->schema, NUMBERS_EXACT, &written, err)) {
        error_wrap(err, "values.schema.json of %s", chart->name);
        return NULL;
    }
    Map *schema = value_as_map(written) ? written.map : map_new(arena);
    adapt(arena, value_map(schema), pointer, true);
    map_put(schema, "type", value_text(arena, "object"));
    if (!map_is_empty(chart->values))
        add_defaults(arena, schema, value_map(chart->values));
    return add_subcharts(arena, schema, chart, pointer, err) ? schema : NULL;
}
