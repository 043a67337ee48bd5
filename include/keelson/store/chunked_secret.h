/* Data of any size in Secrets.
 *
 * A chunked Secret is a series of batches. Each batch is gzipped by itself and cut into the Secrets
 * NAME.1, NAME.2 and so on, under the key "data". The label keelson.dev/ends is "batch" on the last
 * part of a batch, and "all" on the last of all; one without that part is unfinished. */
#pragma once

#include "keelson/base/labels.h"
#include "keelson/kube/client.h"
#include "keelson/renderer/memory_budget.h"

#define LABEL_CHUNK_ENDS KEELSON_PREFIX "ends"

/* Everything is borrowed. One ChunkedSecret either writes or reads. */
typedef struct {
    Kube *kube;
    const char *namespace;
    const char *name;
    const char *type;     /* the Secrets' type, which names the format of the batches */
    const Json *metadata; /* labels and annotations for every part written */
    MemoryBudget *budget; /* for each batch read */
    int parts;            /* written or read so far */
    bool ended;
} ChunkedSecret;

bool chunked_secret_write(ChunkedSecret *chunks, const Buffer *batch, bool last, Error *err);
/* Replaces `batch` with the next one, and sets `ended` with the last. */
bool chunked_secret_read(ChunkedSecret *chunks, Buffer *batch, Error *err);

/* The metadata of the Secrets that match a label selector. */
Json *chunked_secret_list_parts(Kube *kube, const char *namespace, const char *selector,
                                KubeFlags flags, Error *err);
/* The name of the chunked Secret that a listed Secret is part of. */
char *chunked_secret_name_of(const Json *part);
bool chunked_secret_is_last(const Json *part);
/* Deletes the listed parts, but for those of the chunked Secrets in `kept`. */
bool chunked_secret_delete_parts(Kube *kube, const Json *parts, const TextList *kept, Error *err);

/* gzip_compress(), off the loop when that is worth a thread. */
void chunked_secret_compress(Buffer *out, const Buffer *data);
