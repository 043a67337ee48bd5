#include "keelson/store/chunked_secret.h"

#include <string.h>

#include "keelson/base/base64.h"
#include "keelson/base/gzip.h"
#include "keelson/kube/list.h"
#include "keelson/kube/write.h"
#include "keelson/loop/task.h"

enum {
    PART_SIZE = 768 << 10,
    BATCH_LIMIT = 64 << 20,
    OFFLOAD_SIZE = 32 << 10,
};

typedef struct {
    Buffer *out;
    const Buffer *data;
} Compression;

static void compress(void *argument)
{
    Compression *job = argument;
    gzip_compress(job->out, job->data->data, job->data->length);
}

void chunked_secret_compress(Buffer *out, const Buffer *data)
{
    if (data->length < OFFLOAD_SIZE)
        compress(&(Compression){out, data});
    else
        task_offload(compress, &(Compression){out, data});
}

static bool write_part(ChunkedSecret *chunks, const char *bytes, size_t length, const char *ends,
                       Error *err)
{
    AUTO(char) name = text_format("%s.%d", chunks->name, ++chunks->parts);
    SCOPED(Buffer) encoded = {0};
    base64_encode(&encoded, bytes, length);
    AUTO(Json) secret =
        json_build("{'apiVersion': 'v1', 'kind': 'Secret', 'type': %s, 'metadata': %j}",
                   chunks->type, chunks->metadata);
    json_set_text(json_ensure(secret, "metadata"), "name", name);
    json_set_text(json_ensure(secret, "metadata", "labels"), LABEL_CHUNK_ENDS, ends);
    json_set_text(json_ensure(secret, "data"), "data", encoded.data);
    AUTO(char) path = kube_path("v1", "secrets", chunks->namespace, name);
    return kube_succeeded(kube_apply(chunks->kube, path, secret, KUBE_METADATA, err)) ||
           error_wrap(err, "writing Secret %s/%s", chunks->namespace, name);
}

bool chunked_secret_write(ChunkedSecret *chunks, const Buffer *batch, bool last, Error *err)
{
    SCOPED(Buffer) packed = {0};
    chunked_secret_compress(&packed, batch);
    size_t start = 0;
    for (; packed.length - start > PART_SIZE; start += PART_SIZE)
        if (!write_part(chunks, packed.data + start, PART_SIZE, "nothing", err))
            return false;
    return write_part(chunks, packed.data + start, packed.length - start, last ? "all" : "batch",
                      err);
}

bool chunked_secret_read(ChunkedSecret *chunks, Buffer *batch, Error *err)
{
    SCOPED(Buffer) packed = {0};
    for (bool whole = false; !whole;) {
        AUTO(char) name = text_format("%s.%d", chunks->name, ++chunks->parts);
        AUTO(char) path = kube_path("v1", "secrets", chunks->namespace, name);
        AUTO(Json) secret = kube_get(chunks->kube, path, 0, err);
        if (!secret)
            return false;
        const char *data = json_text(secret, "data", "data");
        if (!json_text_is(secret, chunks->type, "type") ||
            !base64_decode(&packed, data, strlen(data)) || packed.length > BATCH_LIMIT)
            return error_set_kind(err, ERROR_INVALID, "Secret %s is not a part of a %s", name,
                                  chunks->type);
        if (!memory_budget_cover(chunks->budget, packed.length, err))
            return false;
        const char *ends = json_text(secret, "metadata", "labels", LABEL_CHUNK_ENDS);
        chunks->ended = text_equal(ends, "all");
        whole = chunks->ended || text_equal(ends, "batch");
    }
    return memory_budget_expand(chunks->budget, batch, &packed, BATCH_LIMIT, err) ||
           error_wrap(err, "Secret %s.%d", chunks->name, chunks->parts);
}

Json *chunked_secret_list_parts(Kube *kube, const char *namespace, const char *selector,
                                KubeFlags flags, Error *err)
{
    AUTO(char) path = kube_path("v1", "secrets", namespace, NULL);
    kube_path_add(&path, "labelSelector", selector);
    return kube_list_all(kube, path, flags | KUBE_METADATA, err);
}

char *chunked_secret_name_of(const Json *part)
{
    const char *name = json_text(part, "metadata", "name");
    const char *dot = strrchr(name, '.');
    return text_format("%.*s", dot ? (int)(dot - name) : 0, name);
}

bool chunked_secret_is_last(const Json *part)
{
    return json_text_is(part, "all", "metadata", "labels", LABEL_CHUNK_ENDS);
}

bool chunked_secret_delete_parts(Kube *kube, const Json *parts, const TextList *kept, Error *err)
{
    JSON_EACH (part, parts) {
        AUTO(char) chunks = chunked_secret_name_of(part);
        AUTO(char) path = kube_path("v1", "secrets", json_text(part, "metadata", "namespace"),
                                    json_text(part, "metadata", "name"));
        if (!text_list_has(kept, chunks) && !kube_delete(kube, path, part, 0, err))
            return false;
    }
    return true;
}
