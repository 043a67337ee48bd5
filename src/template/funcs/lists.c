/* Lists. None of these changes its argument, so results may share their items. */
#include "functions.h"

#include "execution.h"

static Value untyped(List items)
{
    return (Value){&type_list, .list = items};
}

/* `room` items, of which the first are a copy of `items`. */
static List copy_of(Call *call, List items, size_t room)
{
    List copy = value_list(call->arena, &type_list, room).list;
    if (items.count)
        memcpy(copy.items, items.items, items.count * sizeof(Value));
    return (List){copy.items, items.count};
}

/* Shares the items, unless sortAlpha could reorder them. */
static bool return_part(Call *call, List items, size_t start, size_t end)
{
    List part = {items.items + start, end - start};
    bool sortable = call->args[0].type == &type_string_list;
    return call_return(call, untyped(sortable ? copy_of(call, part, part.count) : part));
}

static bool make_list(Call *call)
{
    return call_return(
        call, untyped(copy_of(call, (List){(Value *)call->args, call->count}, call->count)));
}

/* A loop that appends would otherwise take quadratic memory. Growing in place is safe while
 * nobody has yet appended to this very list. */
static bool append(Call *call)
{
    List items;
    if (!convert_to_items(call, call->args[0], &items) || !call_check_list(call, items.count + 1))
        return false;
    GrowingList *recent = call->engine->growing;
    size_t slot = 0;
    while (slot + 1 < LENGTH(call->engine->growing) && recent[slot].list.items != items.items)
        slot++;
    GrowingList grown = recent[slot];
    if (grown.list.items != items.items || grown.list.count != items.count ||
        grown.capacity == items.count) {
        grown.capacity = items.count + items.count / 2 + 1;
        grown.list = copy_of(call, items, grown.capacity);
    }
    grown.list.items[grown.list.count++] = call->args[1];
    memmove(recent + 1, recent, slot * sizeof *recent);
    recent[0] = grown;
    return call_return(call, untyped(grown.list));
}

static bool prepend(Call *call)
{
    List items;
    if (!convert_to_items(call, call->args[0], &items) || !call_check_list(call, items.count + 1))
        return false;
    call->result = value_list(call->arena, &type_list, items.count + 1);
    call->result.list.items[0] = call->args[1];
    for (size_t i = 0; i < items.count; i++)
        call->result.list.items[i + 1] = items.items[i];
    return true;
}

/* The variant is true for the last item. */
static bool end_item(Call *call)
{
    List items;
    if (!convert_to_items(call, call->args[0], &items))
        return false;
    return call_return(call, !items.count
                                 ? VALUE_NIL
                                 : items.items[call->function->variant ? items.count - 1 : 0]);
}

static bool without_end_item(Call *call)
{
    List items;
    if (!convert_to_items(call, call->args[0], &items))
        return false;
    size_t start = !call->function->variant;
    return items.count ? return_part(call, items, start, start + items.count - 1)
                       : call_return(call, value_zero(&type_list));
}

static bool reverse(Call *call)
{
    List items;
    if (!convert_to_items(call, call->args[0], &items))
        return false;
    call->result = value_list(call->arena, &type_list, items.count);
    for (size_t i = 0; i < items.count; i++)
        call->result.list.items[i] = items.items[items.count - 1 - i];
    return true;
}

static bool holds(const Value *items, size_t count, Value wanted)
{
    for (size_t i = 0; i < count; i++) {
        if (value_equal(items[i], wanted))
            return true;
    }
    return false;
}

static bool filter(Call *call, bool (*keeps)(const Call *call, List kept, Value item))
{
    List items;
    if (!convert_to_items(call, call->args[0], &items))
        return false;
    List kept = copy_of(call, (List){0}, items.count);
    for (size_t i = 0; i < items.count; i++) {
        if (keeps(call, kept, items.items[i]))
            kept.items[kept.count++] = items.items[i];
    }
    return call_return(call, untyped(kept));
}

static bool is_not_empty(const Call *call __attribute__((unused)),
                         List kept __attribute__((unused)), Value item)
{
    return value_is_true(item);
}

static bool is_new(const Call *call __attribute__((unused)), List kept, Value item)
{
    return !holds(kept.items, kept.count, item);
}

static bool is_not_named(const Call *call, List kept __attribute__((unused)), Value item)
{
    return !holds(call->args + 1, call->count - 1, item);
}

static bool compact(Call *call)
{
    return filter(call, is_not_empty);
}

static bool unique(Call *call)
{
    return filter(call, is_new);
}

static bool without(Call *call)
{
    return filter(call, is_not_named);
}

static bool has(Call *call)
{
    List items = {0};
    if (call->args[1].type && !convert_to_items(call, call->args[1], &items))
        return false;
    return call_return(call, value_bool(holds(items.items, items.count, call->args[0])));
}

static bool slice(Call *call)
{
    List items;
    Value value = call->args[0];
    if (!convert_to_items(call, value, &items))
        return false;
    if (!items.count)
        return call_return(call, VALUE_NIL);
    size_t start = call->count > 1 ? (size_t)convert_to_integer(call->args[1]) : 0;
    size_t end = call->count > 2 ? (size_t)convert_to_integer(call->args[2]) : items.count;
    if (start > end || end > items.count)
        return error_set(call->err, "slice index out of bounds");
    if (value_kind(value) == KIND_BYTES)
        value.string = value_string(call->arena, span_slice(value.string, start, end)).string;
    else
        value.list = (List){items.items + start, end - start};
    return call_return(call, value);
}

static bool concatenate(Call *call)
{
    Value result = value_zero(&type_list);
    for (size_t i = 0; i < call->count; i++) {
        List items;
        if (!convert_to_items(call, call->args[i], &items) ||
            !call_check_list(call, result.list.count + items.count))
            return false;
        for (size_t j = 0; j < items.count; j++)
            value_list_push(call->arena, &result, items.items[j]);
    }
    return call_return(call, result);
}

static bool chunk(Call *call)
{
    static const Type type_chunks = {
        .name = "[][]interface {}", .kind = KIND_LIST, .element = &type_list};
    List items;
    size_t size = call->args[0].natural;
    if (!convert_to_items(call, call->args[1], &items))
        return false;
    if (call->args[0].integer < 1)
        return error_set(call->err, "the size of a chunk must be positive");
    items = copy_of(call, items, items.count);
    call->result = value_list(call->arena, &type_chunks, 0);
    for (size_t at = 0; at < items.count; at += size) {
        size_t count = items.count - at < size ? items.count - at : size;
        value_list_push(call->arena, &call->result, untyped((List){items.items + at, count}));
    }
    return true;
}

/* Sprig's lists fail alike with and without "must". */
const Function list_functions[] = {
    {"list", "a*", make_list, 0},
    {"tuple", "a*", make_list, 0},
    {"append", "aa", append, 0},
    {"mustAppend", "aa", append, 0},
    {"push", "aa", append, 0},
    {"mustPush", "aa", append, 0},
    {"prepend", "aa", prepend, 0},
    {"mustPrepend", "aa", prepend, 0},
    {"first", "a", end_item, false},
    {"mustFirst", "a", end_item, false},
    {"last", "a", end_item, true},
    {"mustLast", "a", end_item, true},
    {"rest", "a", without_end_item, false},
    {"mustRest", "a", without_end_item, false},
    {"initial", "a", without_end_item, true},
    {"mustInitial", "a", without_end_item, true},
    {"reverse", "a", reverse, 0},
    {"mustReverse", "a", reverse, 0},
    {"compact", "a", compact, 0},
    {"mustCompact", "a", compact, 0},
    {"uniq", "a", unique, 0},
    {"mustUniq", "a", unique, 0},
    {"without", "aa*", without, 0},
    {"mustWithout", "aa*", without, 0},
    {"has", "aa", has, 0},
    {"mustHas", "aa", has, 0},
    {"slice", "aa*", slice, 0},
    {"mustSlice", "aa*", slice, 0},
    {"concat", "a*", concatenate, 0},
    {"chunk", "ia", chunk, 0},
    {"mustChunk", "ia", chunk, 0},
    {0},
};
