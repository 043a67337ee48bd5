#include "keelson/release/vault.h"

#include <string.h>

#include "keelson/base/base64.h"
#include "keelson/base/gzip.h"
#include "keelson/kube/list.h"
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

void vault_compress(Buffer *out, const Buffer *data)
{
    if (data->length < OFFLOAD_SIZE)
        compress(&(Compression){out, data});
    else
        task_offload(compress, &(Compression){out, data});
}

static bool write_part(Vault *vault, const char *bytes, size_t length, const char *ends, Error *err)
{
    AUTO(char) name = text_format("%s.%d", vault->name, ++vault->parts);
    SCOPED(Buffer) encoded = {0};
    base64_encode(&encoded, bytes, length);
    AUTO(Json) secret =
        json_build("{'apiVersion': 'v1', 'kind': 'Secret', 'type': %s, 'metadata': %j}",
                   vault->type, vault->metadata);
    json_set_text(json_ensure(secret, "metadata"), "name", name);
    json_set_text(json_ensure(secret, "metadata", "labels"), LABEL_VAULT_ENDS, ends);
    json_set_text(json_ensure(secret, "data"), "data", encoded.data);
    AUTO(char) path = kube_path("v1", "secrets", vault->namespace, name);
    return kube_succeeded(kube_apply(vault->kube, path, secret, KUBE_METADATA, err)) ||
           error_wrap(err, "writing Secret %s/%s", vault->namespace, name);
}

bool vault_write(Vault *vault, const Buffer *batch, bool last, Error *err)
{
    SCOPED(Buffer) packed = {0};
    vault_compress(&packed, batch);
    size_t start = 0;
    for (; packed.length - start > PART_SIZE; start += PART_SIZE)
        if (!write_part(vault, packed.data + start, PART_SIZE, "nothing", err))
            return false;
    return write_part(vault, packed.data + start, packed.length - start, last ? "all" : "batch",
                      err);
}

bool vault_read(Vault *vault, Buffer *batch, Error *err)
{
    SCOPED(Buffer) packed = {0};
    for (bool whole = false; !whole;) {
        AUTO(char) name = text_format("%s.%d", vault->name, ++vault->parts);
        AUTO(char) path = kube_path("v1", "secrets", vault->namespace, name);
        AUTO(Json) secret = kube_get(vault->kube, path, 0, err);
        if (!secret)
            return false;
        const char *data = json_text(secret, "data", "data");
        if (!json_text_is(secret, vault->type, "type") ||
            !base64_decode(&packed, data, strlen(data)) || packed.length > BATCH_LIMIT)
            return error_set_kind(err, ERROR_INVALID, "Secret %s is not a part of a %s", name,
                                  vault->type);
        if (!allowance_cover(vault->allowance, packed.length, err))
            return false;
        const char *ends = json_text(secret, "metadata", "labels", LABEL_VAULT_ENDS);
        vault->ended = text_equal(ends, "all");
        whole = vault->ended || text_equal(ends, "batch");
    }
    return allowance_expand(vault->allowance, batch, &packed, BATCH_LIMIT, err) ||
           error_wrap(err, "Secret %s.%d", vault->name, vault->parts);
}

Json *vault_list_parts(Kube *kube, const char *namespace, const char *selector, KubeFlags flags,
                       Error *err)
{
    AUTO(char) path = kube_path("v1", "secrets", namespace, NULL);
    kube_path_add(&path, "labelSelector", selector);
    return kube_list_all(kube, path, flags | KUBE_METADATA, err);
}

char *vault_name_of(const Json *part)
{
    const char *name = json_text(part, "metadata", "name");
    const char *dot = strrchr(name, '.');
    return text_format("%.*s", dot ? (int)(dot - name) : 0, name);
}

bool vault_delete_parts(Kube *kube, const Json *parts, const TextList *kept, Error *err)
{
    JSON_EACH (part, parts) {
        AUTO(char) vault = vault_name_of(part);
        AUTO(char) path = kube_path("v1", "secrets", json_text(part, "metadata", "namespace"),
                                    json_text(part, "metadata", "name"));
        if (!text_list_has(kept, vault) && !kube_delete(kube, path, part, 0, err))
            return false;
    }
    return true;
}
