/* What can be done with records from their Secrets' metadata alone. */
#include <stdlib.h>

#include "keelson/kube/write.h"
#include "keelson/store/chunked_secret.h"
#include "keelson/store/record.h"
#include "record_secret.h"

enum {
    REVISION_LIMIT = 1 << 30
};

static int compare_heads(const void *a, const void *b)
{
    return ((const RecordHead *)a)->revision - ((const RecordHead *)b)->revision;
}

static void read_stamp(RecordHead *head, const Json *metadata)
{
    const Json *annotations = json_at(metadata, "annotations");
    text_replace(&head->owner, json_text(annotations, ANNOTATION_OWNER));
    text_replace(&head->signed_status, json_text(annotations, ANNOTATION_SIGNED_STATUS));
    text_replace(&head->signature, json_text(annotations, ANNOTATION_SIGNATURE));
    json_free(head->identity);
    head->identity = json_build("{'metadata': {'uid': %j, 'resourceVersion': %j}}",
                                json_at(metadata, "uid"), json_at(metadata, "resourceVersion"));
}

bool record_list(const Target *target, KubeFlags flags, RecordHeads *heads, Error *err)
{
    AUTO(char) selector = text_format("owner=helm,name=%s", target->release.name);
    AUTO(Json) secrets = chunked_secret_list_parts(target->kube, target->release.storage_namespace,
                                                   selector, flags, err);
    if (!secrets)
        return error_wrap(err, "listing the Helm release's records");
    JSON_EACH (secret, secrets) {
        const Json *metadata = json_at(secret, "metadata");
        long revision = strtol(json_text(metadata, "labels", "version"), NULL, 10);
        AUTO(char) name = record_secret_name(target, (int)revision);
        if (revision <= 0 || revision >= REVISION_LIMIT || !json_text_is(metadata, name, "name"))
            continue;
        RecordHead head = {.revision = (int)revision,
                           .status = text_copy(json_text(metadata, "labels", "status"))};
        read_stamp(&head, metadata);
        VECTOR_PUSH(heads, head);
    }
    if (heads->count > 1)
        qsort(heads->items, heads->count, sizeof *heads->items, compare_heads);
    return true;
}

const char *record_written_by_helm(const Json *secret)
{
    const Json *labels = json_at(secret, "metadata", "labels");
    return json_text_is(labels, "helm", "owner") &&
                   !json_at(secret, "metadata", "annotations", ANNOTATION_OWNER)
               ? json_text(labels, "name")
               : NULL;
}

const RecordHead *record_heads_latest(const RecordHeads *heads)
{
    return heads->count ? &heads->items[heads->count - 1] : NULL;
}

const RecordHead *record_heads_deployed(const RecordHeads *heads)
{
    for (size_t i = heads->count; i-- > 0;)
        if (text_equal(heads->items[i].status, RECORD_DEPLOYED))
            return &heads->items[i];
    return NULL;
}

void record_heads_clear(RecordHeads *heads)
{
    VECTOR_EACH (head, heads) {
        free(head->status);
        free(head->owner);
        free(head->signed_status);
        free(head->signature);
        json_free(head->identity);
    }
    free(heads->items);
    *heads = (RecordHeads){0};
}

void record_heads_note_saved(RecordHeads *heads, const Record *record)
{
    VECTOR_EACH (head, heads)
        if (head->revision == record_revision(record))
            read_stamp(head, record->metadata);
}

bool record_delete(const Target *target, RecordHead *head, Error *err)
{
    AUTO(char) path = record_secret_path(target, head->revision);
    if (head->identity && !kube_delete(target->kube, path, head->identity, 0, err))
        return error_wrap(err, "deleting the Helm record of revision %d", head->revision);
    json_free(TAKE(head->identity));
    return true;
}
