/* The memory that one reconcile may spend on what a chart or a record holds.
 *
 * Work begins as small, and any number may be small at once. Work that outgrows that has to claim
 * the one place for large work, so the sum is bounded whatever the charts are. */
#pragma once

#include "keelson/base/buffer.h"
#include "keelson/base/error.h"

/* NULL stands for no limit but the renderer's own. */
typedef struct {
    size_t large_share; /* in bytes, for this process and the child together; 0 for no limit */
    bool is_large;
    /* Fails with ERROR_CANCELLED while other work has the place. */
    bool (*claim)(void *argument, Error *err);
    void *argument;
} MemoryBudget;

/* What is left for large work when everything else has had its part of `limit`. It is at least a
 * quarter, and `*fits` says whether that much was left. */
size_t memory_budget_large_share(size_t limit, size_t workers, bool *fits);

/* Makes the work large, if it is not yet. */
bool memory_budget_widen(MemoryBudget *budget, Error *err);
/* Makes sure that it covers this much parsed content. Fails with ERROR_LIMIT if it cannot. */
bool memory_budget_cover(MemoryBudget *budget, size_t bytes, Error *err);
/* gzip_expand(), within both `limit` and the budget. */
bool memory_budget_expand(MemoryBudget *budget, Buffer *out, const Buffer *packed, size_t limit,
                          Error *err);
/* For a child that starts now; 0 for its own limit. */
size_t memory_budget_for_renderer(const MemoryBudget *budget);
