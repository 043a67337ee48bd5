#include "bundle_store.h"

#include "keelson/store/chunked_secret.h"

#define BUNDLE_TYPE "keelson.dev/bundle.v1"

/* NULL if the entry has no bundle. */
static char *name_of(const Target *target, const HistoryEntry *entry)
{
    const char *colon = strchr(text_or_empty(entry->bundle), ':');
    return colon ? text_format("keelson.bundle.%s.%.12s", target->release.name, colon + 1) : NULL;
}

static ChunkedSecret chunks_of(const Target *target, const char *name)
{
    return (ChunkedSecret){.kube = target->kube,
                           .namespace = target->release.storage_namespace,
                           .name = name,
                           .type = BUNDLE_TYPE,
                           .budget = target->budget};
}

bool bundle_store_load(const Target *target, const HistoryEntry *entry, CrdBundle *bundle,
                       bool *intact, Error *err)
{
    AUTO(char) name = name_of(target, entry);
    *intact = !name;
    if (!name)
        return true;
    SCOPED(Buffer) text = {0};
    SCOPED(Error) failure = {0};
    ChunkedSecret chunks = chunks_of(target, name);
    if (chunked_secret_read(&chunks, &text, &failure) &&
        memory_budget_cover(target->budget, json_footprint(&text), &failure))
        *intact = text_equal(entry->bundle, digest_of(buffer_text(&text), text.length).text) &&
                  crd_bundle_read(bundle, &text, NULL);
    else if (failure.kind != ERROR_NOT_FOUND && failure.kind != ERROR_INVALID &&
             failure.kind != ERROR_LIMIT)
        return error_move(err, &failure);
    return true;
}

bool bundle_store_save(const Target *target, const HistoryEntry *entry, const Buffer *text,
                       Error *err)
{
    AUTO(char) name = name_of(target, entry);
    AUTO(Json) metadata = json_build("{'labels': {%s: %s}}", LABEL_BUNDLE_OF, target->release.name);
    ChunkedSecret chunks = chunks_of(target, name);
    chunks.metadata = metadata;
    return !name || chunked_secret_write(&chunks, text, true, err);
}

bool bundle_store_sweep(const Target *target, const History *history, KubeFlags flags, Error *err)
{
    SCOPED(TextList) needed = {0};
    VECTOR_EACH (entry, history) {
        AUTO(char) name = name_of(target, entry);
        if (name)
            text_list_add(&needed, name);
    }
    AUTO(char) selector = text_format(LABEL_BUNDLE_OF "=%s", target->release.name);
    AUTO(Json) parts = chunked_secret_list_parts(target->kube, target->release.storage_namespace,
                                                 selector, flags, err);
    return (parts && chunked_secret_delete_parts(target->kube, parts, &needed, err)) ||
           error_wrap(err, "deleting old CRD bundles");
}
