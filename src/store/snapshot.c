#include "keelson/store/snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "keelson/store/chunked_secret.h"
#include "rotation.h"

#define LABEL_OCCASION KEELSON_PREFIX "snapshot-occasion"
#define ANNOTATION_LISTED_AT KEELSON_PREFIX "listed-at"

enum {
    BATCH_SIZE = 1 << 20 /* so that a rotation can read it back as small work */
};

static const char *const cause_labels[] = {
    [SNAPSHOT_OF_CRD] = "",
    [SNAPSHOT_OF_PRUNE] = "prune",
    [SNAPSHOT_OF_HOOK] = "hook",
    [SNAPSHOT_OF_UNINSTALL] = "uninstall",
};

struct Snapshot {
    const Target *target;
    SnapshotCause cause;
    char *crd;
    char *name;
    Json *metadata;
    ChunkedSecret chunks;
    Buffer batch;
    size_t objects;
};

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

static void set_id(SnapshotSeries *series, const char *id)
{
    snprintf(series->id.text, sizeof series->id.text, "%s", text_or_empty(id));
}

void snapshot_series_begin(SnapshotSeries *series, const char *occasion, const char *id)
{
    series->occasion = digest_of_text(occasion);
    set_id(series, id);
}

static char *short_hex(const Digest *digest, int digits)
{
    return text_format("%.*s", digits, digest->text + strlen("sha256:"));
}

Json *snapshot_list_parts(Kube *kube, const char *namespace, const char *name, Error *err)
{
    AUTO(char) selector = text_format(LABEL_SNAPSHOT_OF "=%s", name);
    return chunked_secret_list_parts(kube, namespace, selector, 0, err);
}

static Json *list_own_parts(const Target *target, Error *err)
{
    return snapshot_list_parts(target->kube, target->snapshots->namespace, target->snapshots->name,
                               err);
}

static const char *label_of(const Json *part, const char *label)
{
    return json_text(part, "metadata", "labels", label);
}

static bool is_of_crd(const Json *part, const char *crd)
{
    return json_text_is(part, crd, "metadata", "annotations", ANNOTATION_SNAPSHOT_CRD);
}

bool snapshot_is_reduced(const Json *part)
{
    return text_equal(label_of(part, LABEL_SNAPSHOT_REDUCED), "true");
}

static void settle_id(SnapshotSeries *series, const Json *parts)
{
    AUTO(char) occasion = short_hex(&series->occasion, 16);
    JSON_EACH (part, parts)
        if (!*series->id.text && text_equal(label_of(part, LABEL_OCCASION), occasion))
            set_id(series, label_of(part, LABEL_SNAPSHOT));
    if (!*series->id.text)
        series->id = snapshot_id_new();
}

bool snapshot_listed_at(const Target *target, const char *crd, uint64_t *version, Error *err)
{
    AUTO(Json) parts = list_own_parts(target, err);
    if (!parts)
        return false;
    settle_id(target->snapshots, parts);
    *version = 0;
    JSON_EACH (part, parts) {
        const char *text = json_text(part, "metadata", "annotations", ANNOTATION_LISTED_AT);
        uint64_t listed_at = strtoull(text, NULL, 10);
        if (chunked_secret_is_last(part) && is_of_crd(part, crd) && listed_at > *version &&
            text_equal(label_of(part, LABEL_SNAPSHOT), target->snapshots->id.text))
            *version = listed_at;
    }
    return true;
}

static Json *make_metadata(const SnapshotSeries *series, const SnapshotHeader *header)
{
    AUTO(char) occasion = short_hex(&series->occasion, 16);
    Json *metadata =
        json_build("{'labels': {%s: %s, %s: %s, %s: %s}, 'annotations': {%s: %s}}",
                   LABEL_SNAPSHOT_OF, series->name, LABEL_SNAPSHOT, series->id.text, LABEL_OCCASION,
                   occasion, ANNOTATION_SNAPSHOT_CRD, json_text(header->crd, "metadata", "name"));
    if (header->cause != SNAPSHOT_OF_CRD)
        json_set_text(json_at(metadata, "labels"), LABEL_SNAPSHOT_CAUSE,
                      cause_labels[header->cause]);
    json_set_text(json_at(metadata, "annotations"), ANNOTATION_LISTED_AT, header->listed_at);
    return metadata;
}

static bool add_line(Snapshot *snapshot, const Json *json, Error *err)
{
    json_write(&snapshot->batch, json);
    buffer_append_byte(&snapshot->batch, '\n');
    if (snapshot->batch.length < BATCH_SIZE)
        return true;
    SCOPED(Buffer) full = TAKE(snapshot->batch);
    return chunked_secret_write(&snapshot->chunks, &full, false, err);
}

/* One that is added has the time in its name, so that a restore takes the latest last. */
Snapshot *snapshot_begin(const Target *target, const SnapshotHeader *header, Error *err)
{
    SnapshotSeries *series = target->snapshots;
    AUTO(Json) parts = *series->id.text ? json_array() : list_own_parts(target, err);
    if (!parts)
        return NULL;
    settle_id(series, parts);

    const char *crd = json_text(header->crd, "metadata", "name");
    Digest digest = digest_of_text(crd);
    AUTO(char) hash = short_hex(&digest, 8);
    SnapshotId now = snapshot_id_new();
    AUTO(Snapshot) snapshot = NEW(Snapshot);
    *snapshot = (Snapshot){
        .target = target,
        .cause = header->cause,
        .crd = text_copy(crd),
        .name = text_format("keelson.snapshot.%s.%s.%s%s%s", series->name, hash, series->id.text,
                            header->replaces ? "" : ".", header->replaces ? "" : now.text),
        .metadata = make_metadata(series, header),
    };
    snapshot->chunks = (ChunkedSecret){.kube = target->kube,
                                       .namespace = series->namespace,
                                       .name = snapshot->name,
                                       .type = SNAPSHOT_TYPE,
                                       .metadata = snapshot->metadata};
    return add_line(snapshot, header->crd, err) ? TAKE(snapshot) : NULL;
}

bool snapshot_add(Snapshot *snapshot, const Json *object, Error *err)
{
    snapshot->objects++;
    return add_line(snapshot, object, err);
}

/* The new snapshot is safe whether or not the old ones can go, so the release carries on. */
static bool delete_oldest(const Snapshot *snapshot, Error *err)
{
    const Target *target = snapshot->target;
    const char *cause = cause_labels[snapshot->cause];
    AUTO(Json) parts = list_own_parts(target, err);
    if (!parts || !rotation_delete_unfinished(target, snapshot->crd, cause, parts, err))
        return false;
    SCOPED(Error) failure = {0};
    if (rotation_run(target, snapshot->crd, cause, parts, &failure))
        return true;
    if (failure.kind == ERROR_CANCELLED)
        return error_move(err, &failure);
    target_event(target, EVENT_WARNING, "SnapshotsNotRotated",
                 "The old snapshots of CRD %s stay until the next one is taken: %s", snapshot->crd,
                 failure.message);
    return true;
}

bool snapshot_finish(Snapshot *snapshot, Error *err)
{
    const SnapshotSeries *series = snapshot->target->snapshots;
    if (!chunked_secret_write(&snapshot->chunks, &snapshot->batch, true, err))
        return false;
    snapshot->chunks.ended = true;
    target_event(snapshot->target, EVENT_NORMAL, "SnapshotTaken",
                 "Saved %zu object%s of CRD %s as snapshot %s; `keelson restore %s -n %s "
                 "--snapshot %s`%s puts them back",
                 snapshot->objects, PLURAL(snapshot->objects), snapshot->crd, series->id.text,
                 series->name, series->namespace, series->id.text,
                 cluster_is_abroad(snapshot->target->cluster) ? " in that cluster" : "");
    buffer_clear(&snapshot->batch);
    return delete_oldest(snapshot, err);
}

/* The parts of one that was not finished would use up a quota for nothing. */
void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    bool is_unfinished = snapshot->chunks.parts && !snapshot->chunks.ended;
    AUTO(Json) parts = is_unfinished ? list_own_parts(snapshot->target, NULL) : NULL;
    if (parts)
        rotation_delete_unfinished(snapshot->target, snapshot->crd, cause_labels[snapshot->cause],
                                   parts, NULL);
    free(snapshot->crd);
    free(snapshot->name);
    json_free(snapshot->metadata);
    buffer_clear(&snapshot->batch);
    free(snapshot);
}
