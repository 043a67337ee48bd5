#include "merge.h"

#include "fields.h"
#include "keelson/chart/values.h"

void merge_over(Map *values, Map *upper)
{
    MAP_EACH (entry, upper) {
        const Value *lower = map_find(values, entry->key);
        if (lower && field_map(*lower) && field_map(entry->value))
            merge_over(lower->map, entry->value.map);
        else
            map_set(values, entry->key, entry->value);
    }
}

/* Gives up on maps that hold themselves, which fail when they are next copied. */
static bool fill_gaps(Map *values, Map *lower, NullRule nulls, int depth)
{
    if (!lower || values == lower)
        return true;
    if (depth > VALUE_DEPTH_LIMIT)
        return false;
    MAP_EACH (entry, values)
        if (!entry->value.type && nulls == NULLS_KEPT)
            map_set(lower, entry->key, VALUE_NIL);
    MAP_EACH (entry, lower) {
        const Value *upper = map_find(values, entry->key);
        if (!upper)
            map_set(values, entry->key, entry->value);
        else if (!upper->type && entry->value.type && nulls == NULLS_REMOVE)
            map_remove(values, entry->key);
        else if (field_map(*upper) && field_map(entry->value) &&
                 !fill_gaps(upper->map, entry->value.map, nulls, depth + 1))
            return false;
    }
    return true;
}

void merge_under(Map *values, Map *lower, NullRule nulls)
{
    fill_gaps(values, lower, nulls, 0);
}

/* A deep copy, without the keys that are null. Lists keep all that they hold. */
static bool copy_without_nulls(Arena *arena, Value value, Value *copy, Error *err)
{
    if (!field_map(value))
        return value_copy(arena, value, copy, err);
    Map *kept = map_new(arena);
    MAP_EACH (entry, value.map) {
        Value item = VALUE_NIL;
        if (!copy_without_nulls(arena, entry->value, &item, err))
            return false;
        if (item.type)
            map_set(kept, entry->key, item);
    }
    *copy = value_map(kept);
    return true;
}

static bool add_defaults(Arena *arena, const Chart *chart, Map *values, NullRule nulls, Error *err)
{
    MAP_EACH (entry, chart->values) {
        const Value *found = map_find(values, entry->key);
        if (found && !found->type && nulls == NULLS_REMOVE)
            map_remove(values, entry->key);
        Map *given = found ? field_map(map_get(values, entry->key.data)) : NULL;
        if (found && !given)
            continue;

        /* A null meant for a subchart has to last until that chart's own defaults are added. */
        NullRule rule = given && chart_find_subchart(chart, entry->key.data) ? NULLS_KEPT : nulls;
        Value lower = VALUE_NIL;
        if (!(rule == NULLS_KEPT ? value_copy : copy_without_nulls)(arena, entry->value, &lower,
                                                                    err))
            return false;
        if (given)
            merge_under(given, field_map(lower), rule);
        else if (lower.type || rule == NULLS_KEPT)
            map_set(values, entry->key, lower);
    }
    return true;
}

/* The parent's globals win, except that a map and a non-map never replace one another. */
static void inherit_globals(Arena *arena, Map *values, const Map *parent)
{
    const Value *own = map_find(values, span_of("global"));
    const Value *inherited = map_find(parent, span_of("global"));
    if ((own && !field_map(*own)) || (inherited && !field_map(*inherited)))
        return;
    Map *globals = own ? own->map : map_new(arena);
    Map *upper = inherited ? inherited->map : NULL;
    map_put(values, "global", value_map(globals));

    MAP_EACH (entry, upper) {
        const Value *lower = map_find(globals, entry->key);
        Value value = entry->value;
        if (lower && !field_map(*lower) != !field_map(value))
            continue;
        if (field_map(value)) {
            value.map = map_clone(arena, value.map);
            merge_under(value.map, lower ? lower->map : NULL, NULLS_KEPT);
        }
        map_set(globals, entry->key, value);
    }
}

static bool complete(Arena *arena, const Chart *chart, Map *values, NullRule nulls, Error *err)
{
    if (!add_defaults(arena, chart, values, nulls, err))
        return false;
    VECTOR_EACH (subchart, &chart->subcharts) {
        const char *name = (*subchart)->name;
        if (!map_find(values, span_of(name)))
            map_put(values, name, value_map(map_new(arena)));
        Map *section = field_map(map_get(values, name));
        if (!section)
            return error_set_kind(err, ERROR_INVALID,
                                  "the value of \"%s\" must be a map, since it is for a subchart",
                                  name);
        inherit_globals(arena, section, values);
        if (!complete(arena, *subchart, section, nulls, err))
            return false;
    }
    return true;
}

Map *merge_chart_values(Arena *arena, const Chart *chart, Map *given, NullRule nulls, Error *err)
{
    Value values = value_map(given ? given : map_new(arena));
    if (!value_copy(arena, values, &values, err) || !complete(arena, chart, values.map, nulls, err))
        return NULL;
    return values.map;
}
