/* Kubernetes' list functions, and those of CEL's own extension. */
#include "function.h"
#include "keelson/base/arena_vector.h"

typedef VECTOR(CelValue) Items;

static CelValue keep(const CelCall *call, Items items)
{
    return cel_list(call->evaluation->arena, items.items, items.count);
}

/* An element that did not fit its format fails whatever reads it. */
static CelValue unordered(CelValue a, CelValue b)
{
    return a.kind == CEL_ERROR ? a : b.kind == CEL_ERROR ? b : NO_OVERLOAD;
}

static Order order_at_cost(Evaluation *evaluation, CelValue a, CelValue b)
{
    size_t bytes = a.kind == CEL_STRING || a.kind == CEL_BYTES ? a.text.length : 0;
    return cel_spend(evaluation, 1 + bytes / BYTES_PER_STEP) ? cel_order(a, b) : ORDER_NONE;
}

static CelValue is_sorted(const CelCall *call)
{
    const CelList *list = call->args[0].list;
    for (size_t i = 0; i < list->count; i++) {
        CelValue before = list->items[i ? i - 1 : 0];
        Order order = order_at_cost(call->evaluation, before, list->items[i]);
        if (order == ORDER_NONE)
            return unordered(before, list->items[i]);
        if (order == ORDER_GREATER)
            return cel_bool(false);
    }
    return cel_bool(true);
}

static CelValue sum(const CelCall *call)
{
    const CelList *list = call->args[0].list;
    if (!list->count)
        return (CelValue){.kind = CEL_INT, .is_any_zero = true};
    CelValue total = {.kind = list->items[0].kind};
    for (size_t i = 0; i < list->count && cel_spend(call->evaluation, 1); i++) {
        total = cel_add_numbers(total, list->items[i]);
        if (total.kind == CEL_ERROR)
            break;
    }
    return total;
}

/* The variant is the order in which a better element stands to the best so far. */
static CelValue extreme(const CelCall *call)
{
    const CelList *list = call->args[0].list;
    CelValue best = list->count ? list->items[0] : cel_error("an empty list has no min or max");
    for (size_t i = 0; i < list->count; i++) {
        Order order = order_at_cost(call->evaluation, list->items[i], best);
        if (order == ORDER_NONE)
            return unordered(best, list->items[i]);
        if (order == call->variant)
            best = list->items[i];
    }
    return best;
}

static CelValue index_of(const CelCall *call)
{
    return cel_int(cel_list_find(call->evaluation, call->args[0].list, call->args[1]));
}

static CelValue last_index_of(const CelCall *call)
{
    const CelList *list = call->args[0].list;
    int64_t at = (int64_t)list->count - 1;
    while (at >= 0 && !cel_equal(call->evaluation, list->items[at], call->args[1]))
        at--;
    return cel_int(at);
}

/* A receiver that is no list stands for a list of itself. */
static CelValue includes(const CelCall *call)
{
    if (call->args[0].kind != CEL_LIST)
        return cel_bool(cel_equal(call->evaluation, call->args[0], call->args[1]));
    return cel_bool(cel_list_find(call->evaluation, call->args[0].list, call->args[1]) >= 0);
}

static CelValue slice(const CelCall *call)
{
    const CelList *list = call->args[0].list;
    int64_t start = call->args[1].integer;
    int64_t end = call->args[2].integer;
    if (start < 0 || start > end || (uint64_t)end > list->count)
        return OUT_OF_RANGE;
    const CelValue *items = start < end ? list->items + start : NULL;
    return cel_list(call->evaluation->arena, items, (size_t)(end - start));
}

static void add_flattened(Evaluation *evaluation, Items *items, const CelList *list, int64_t depth)
{
    for (size_t i = 0; i < list->count && cel_spend(evaluation, 1); i++) {
        if (depth && list->items[i].kind == CEL_LIST)
            add_flattened(evaluation, items, list->items[i].list, depth - 1);
        else
            ARENA_PUSH(evaluation->arena, items, list->items[i]);
    }
}

static CelValue flatten(const CelCall *call)
{
    int64_t depth = call->count == 2 ? call->args[1].integer : 1;
    if (depth < 0)
        return cel_error("a negative depth");
    Items items = {0};
    add_flattened(call->evaluation, &items, call->args[0].list, depth);
    return keep(call, items);
}

static CelValue distinct(const CelCall *call)
{
    const CelList *list = call->args[0].list;
    Items items = {0};
    for (size_t i = 0; i < list->count; i++) {
        CelList so_far = {.items = items.items, .count = items.count};
        if (cel_list_find(call->evaluation, &so_far, list->items[i]) < 0)
            ARENA_PUSH(call->evaluation->arena, &items, list->items[i]);
    }
    return keep(call, items);
}

static CelValue range(const CelCall *call)
{
    size_t count = call->args[0].integer > 0 ? (size_t)call->args[0].integer : 0;
    CelValue *items = cel_new_items(call->evaluation, count);
    if (!items)
        return GAVE_UP;
    for (size_t i = 0; i < count; i++)
        items[i] = cel_int((int64_t)i);
    return cel_list(call->evaluation->arena, items, count);
}

static CelValue reverse(const CelCall *call)
{
    const CelList *list = call->args[0].list;
    CelValue *items = cel_new_items(call->evaluation, list->count);
    if (!items)
        return GAVE_UP;
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[list->count - 1 - i];
    return cel_list(call->evaluation->arena, items, list->count);
}

/* Each holds a position in the keys. Equal keys keep their order. */
static int compare_positions(const void *first, const void *second, void *keys)
{
    const CelValue *a = first;
    const CelValue *b = second;
    Order order = cel_order(((CelValue *)keys)[a->natural], ((CelValue *)keys)[b->natural]);
    return order == ORDER_SAME ? cel_order(*a, *b) : order;
}

CelValue cel_sort_by(Evaluation *evaluation, const CelList *list, const CelList *keys)
{
    CelValue *items = cel_new_items(evaluation, list->count);
    if (!items || !cel_spend(evaluation, 10 * list->count))
        return GAVE_UP;
    for (size_t i = 0; i < list->count; i++) {
        CelValue key = keys->items[i];
        if (key.kind != keys->items[0].kind || order_at_cost(evaluation, key, key) == ORDER_NONE)
            return unordered(keys->items[0], key);
        items[i] = cel_uint(i);
    }
    qsort_r(items, list->count, sizeof *items, compare_positions, (void *)keys->items);
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[items[i].natural];
    return cel_list(evaluation->arena, items, list->count);
}

static CelValue sort(const CelCall *call)
{
    return cel_sort_by(call->evaluation, call->args[0].list, call->args[0].list);
}

const CelFunction cel_lists[] = {
    {"isSorted", ".l", is_sorted, 0},
    {"sum", ".l", sum, 0},
    {"min", ".l", extreme, ORDER_LESS},
    {"max", ".l", extreme, ORDER_GREATER},
    {"indexOf", ".l*", index_of, 0},
    {"lastIndexOf", ".l*", last_index_of, 0},
    {"includes", ".**", includes, 0},
    {"slice", ".lii", slice, 0},
    {"flatten", ".l", flatten, 0},
    {"flatten", ".li", flatten, 0},
    {"distinct", ".l", distinct, 0},
    {"lists.range", "i", range, 0},
    {"reverse", ".l", reverse, 0},
    {"sort", ".l", sort, 0},
    {0},
};
