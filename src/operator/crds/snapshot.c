#include "crds/snapshot.h"

#include <stdio.h>

#include "crds/inspect.h"
#include "keelson/kube/list.h"
#include "keelson/release/vault.h"

enum {
    BATCH_SIZE = 4 << 20,
    KEPT = 5,
};

typedef struct {
    Vault vault;
    Buffer batch;
    size_t objects;
} Writer;

static void writer_clear(Writer *writer)
{
    buffer_clear(&writer->batch);
}
DEFINE_SCOPED(Writer, writer_clear)

SnapshotId snapshot_id_new(void)
{
    SnapshotId id;
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length =
        strftime(id.text, sizeof id.text, "%Y%m%d-%H%M%S", gmtime_r(&now.tv_sec, &parts));
    snprintf(id.text + length, sizeof id.text - length, "-%03u",
             (unsigned)(now.tv_nsec / 1000000) % 1000);
    return id;
}

Json *snapshot_list_parts(Kube *kube, const char *namespace, const char *name, Error *err)
{
    AUTO(char) selector = text_format(LABEL_SNAPSHOT_OF "=%s", name);
    return vault_list_parts(kube, namespace, selector, 0, err);
}

static bool add_line(Writer *writer, const Json *json, Error *err)
{
    json_write(&writer->batch, json);
    buffer_append_byte(&writer->batch, '\n');
    if (writer->batch.length < BATCH_SIZE)
        return true;
    SCOPED(Buffer) full = TAKE(writer->batch);
    return vault_write(&writer->vault, &full, false, err);
}

static bool save_version(Writer *writer, const Json *crd, const CrdChange *change,
                         const char *version, Error *err)
{
    AUTO(char) path = crd_objects_path(crd, version);
    AUTO(Patterns) patterns = patterns_new();
    SCOPED(KubeList) list = {.kube = writer->vault.kube, .path = path};
    for (Json *object; (object = kube_list_next(&list));) {
        SCOPED(Findings) harm = {0};
        if (change)
            crd_change_inspect(change, version, object, patterns, &harm);
        if (change && !harm.count)
            continue;
        writer->objects++;
        if (!add_line(writer, object, err))
            return false;
    }
    return kube_list_finish(&list, err);
}

static bool save_objects(Writer *writer, const Json *crd, const CrdChange *change, Error *err)
{
    SCOPED(TextList) versions = {0};
    if (change)
        crds_versions_to_read(change, &versions);
    else
        text_list_add(&versions, crd_readable_version(crd));
    if (!add_line(writer, crd, err))
        return false;
    VECTOR_EACH (version, &versions)
        if (!save_version(writer, crd, change, *version, err))
            return false;
    return vault_write(&writer->vault, &writer->batch, true, err);
}

/* Unfinished snapshots of the CRD go too. */
static bool delete_oldest(Reconcile *r, const char *crd, Error *err)
{
    AUTO(Json) all = snapshot_list_parts(r->kube, r->spec->namespace, r->spec->name, err);
    AUTO(Json) parts = json_array();
    SCOPED(TextList) finished = {0};
    JSON_EACH (part, all) {
        if (!json_text_is(part, crd, "metadata", "annotations", ANNOTATION_SNAPSHOT_CRD))
            continue;
        json_append(parts, json_copy(part));
        if (json_text_is(part, "all", "metadata", "labels", LABEL_VAULT_ENDS))
            VECTOR_PUSH(&finished, vault_name_of(part));
    }
    text_list_sort(&finished);
    size_t surplus = finished.count > KEPT ? finished.count - KEPT : 0;
    TextList newest = {surplus ? finished.items + surplus : finished.items,
                       finished.count - surplus, 0};
    return all && vault_delete_parts(r->kube, parts, &newest, err);
}

bool snapshot_take(Reconcile *r, const char *id, const Json *crd, const CrdChange *change,
                   Error *err)
{
    AUTO(char) name = text_format("keelson.snapshot.%s.%.8s.%s", r->spec->name,
                                  digest_of_text(crd_name(crd)).text + strlen("sha256:"), id);
    AUTO(Json) metadata =
        json_build("{'labels': {%s: %s, %s: %s}, 'annotations': {%s: %s}}", LABEL_SNAPSHOT_OF,
                   r->spec->name, LABEL_SNAPSHOT, id, ANNOTATION_SNAPSHOT_CRD, crd_name(crd));
    SCOPED(Writer) writer = {
        .vault = {r->kube, r->spec->namespace, name, SNAPSHOT_TYPE, .metadata = metadata}};
    bool saved = save_objects(&writer, crd, change, err);
    if (!delete_oldest(r, crd_name(crd), saved ? err : NULL) || !saved)
        return error_wrap(err, "no snapshot of CRD %s could be taken, so it stays as it is",
                          crd_name(crd));
    reconcile_event(
        r, EVENT_NORMAL, "SnapshotTaken",
        "Saved %zu object%s of CRD %s as snapshot %s; `keelson restore %s -n %s` puts them back",
        writer.objects, PLURAL(writer.objects), crd_name(crd), id, r->spec->name,
        r->spec->namespace);
    return true;
}
