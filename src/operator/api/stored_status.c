#include "api/stored_status.h"

#include "api/spec.h"

/* A stored rollback may not say which request it answered. */
static void date_rollback(Status *status, const Json *resource)
{
    HistoryEntry *latest = history_latest(&status->history);
    if (!latest || latest->operation != OPERATION_ROLLBACK || latest->request)
        return;
    const char *mark = json_text(resource, "metadata", "annotations", ANNOTATION_RECONCILE);
    bool is_handled =
        status->observed_generation == json_integer(resource, "metadata", "generation") &&
        text_equal(text_or_empty(status->last_handled_reconcile), mark);
    latest->request = is_handled ? release_request(resource) : text_copy("earlier");
}

Status stored_status_load(const Json *json, const Json *resource)
{
    Status status = status_read(json);
    date_rollback(&status, resource);
    return status;
}
