#include "keelson/renderer/memory_budget.h"

#include <stdint.h>

#include "keelson/base/gzip.h"

enum {
    DAEMON_SHARE = 20 << 20, /* the programs, the connections, the releases and pages of lists */
    SMALL_RENDERER = 8 << 20,
    SMALL_CONTENT = 2 << 20,
    SMALL_SHARE = SMALL_RENDERER + SMALL_CONTENT + (1 << 20),
    /* A CRD is held as the chart has it, as the cluster has it, as it will be, and as text. */
    CONTENT_COPIES = 4,
};

size_t memory_budget_large_share(size_t limit, size_t workers, bool *fits)
{
    size_t rest = DAEMON_SHARE + (workers - 1) * SMALL_SHARE;
    *fits = !limit || rest + limit / 4 <= limit;
    return limit && *fits ? limit - rest : limit / 4;
}

static size_t content_limit(const MemoryBudget *budget)
{
    if (budget && !budget->is_large)
        return SMALL_CONTENT;
    return budget && budget->large_share ? budget->large_share / CONTENT_COPIES : SIZE_MAX;
}

size_t memory_budget_for_renderer(const MemoryBudget *budget)
{
    if (budget && !budget->is_large)
        return SMALL_RENDERER;
    return budget && budget->large_share ? budget->large_share - content_limit(budget) : 0;
}

bool memory_budget_widen(MemoryBudget *budget, Error *err)
{
    if (budget && !budget->is_large)
        budget->is_large = budget->claim(budget->argument, err);
    return !budget || budget->is_large;
}

bool memory_budget_cover(MemoryBudget *budget, size_t bytes, Error *err)
{
    if (bytes > content_limit(budget) && !memory_budget_widen(budget, err))
        return false;
    return bytes <= content_limit(budget) ||
           error_set_kind(err, ERROR_LIMIT,
                          "its content needs more than the %zu MiB that the operator's memory "
                          "limit leaves for one release. Raise that limit",
                          content_limit(budget) >> 20);
}

bool memory_budget_expand(MemoryBudget *budget, Buffer *out, const Buffer *packed, size_t limit,
                          Error *err)
{
    for (;;) {
        size_t room = content_limit(budget) < limit ? content_limit(budget) : limit;
        SCOPED(Error) failure = {0};
        buffer_clear(out);
        if (gzip_expand(out, packed->data, packed->length, room, &failure))
            return true;
        if (failure.kind != ERROR_LIMIT || room == limit)
            return error_move(err, &failure);
        if (!memory_budget_cover(budget, room + 1, err))
            return false;
    }
}
