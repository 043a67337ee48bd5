/* Values as JSON sees them. */
#include "node.h"

bool schema_is_number(Value value)
{
    return value_kind(value) == KIND_FLOAT || value_kind(value) == KIND_INT;
}

double schema_number(Value value)
{
    return value_kind(value) == KIND_INT ? (double)value.integer : value.number;
}

static int compare_counts(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare(Value a, Value b);

static int compare_lists(List a, List b)
{
    int order = compare_counts(a.count, b.count);
    for (size_t i = 0; !order && i < a.count; i++)
        order = compare(a.items[i], b.items[i]);
    return order;
}

static int compare_maps(Map *a, Map *b)
{
    int order = compare_counts(map_count(a), map_count(b));
    for (size_t i = 0; !order && i < map_count(a); i++) {
        MapEntry left = map_entries(a)[i], right = map_entries(b)[i];
        order = span_compare(left.key, right.key);
        order = order ? order : compare(left.value, right.value);
    }
    return order;
}

/* A total order, so that duplicates can be found by sorting. */
static int compare(Value a, Value b)
{
    Kind left = schema_is_number(a) ? KIND_FLOAT : value_kind(a);
    Kind right = schema_is_number(b) ? KIND_FLOAT : value_kind(b);
    if (left != right)
        return compare_counts(left, right);
    switch (left) {
    case KIND_BOOL:
        return a.boolean - b.boolean;
    case KIND_FLOAT:
        return (schema_number(a) > schema_number(b)) - (schema_number(a) < schema_number(b));
    case KIND_STRING:
        return span_compare(a.string, b.string);
    case KIND_LIST:
        return compare_lists(a.list, b.list);
    case KIND_MAP:
        return compare_maps(a.map, b.map);
    default:
        return 0;
    }
}

bool schema_equal(Value a, Value b)
{
    return compare(a, b) == 0;
}

static int compare_items(const void *a, const void *b)
{
    return compare(*(const Value *)a, *(const Value *)b);
}

bool schema_has_duplicates(List list)
{
    if (list.count < 2)
        return false;
    Value *sorted = memory_resize(NULL, list.count, sizeof *sorted);
    memcpy(sorted, list.items, list.count * sizeof *sorted);
    qsort(sorted, list.count, sizeof *sorted, compare_items);
    bool found = false;
    for (size_t i = 1; !found && i < list.count; i++)
        found = schema_equal(sorted[i - 1], sorted[i]);
    free(sorted);
    return found;
}
