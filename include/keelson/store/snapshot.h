/* Snapshots of custom resources, taken before anything destroys them or their fields.
 *
 * A snapshot is a chunked Secret in the ChartRelease's namespace that nothing owns, so it outlives
 * the release. It holds one CRD's objects, a line of JSON each, after a line with the CRD. That
 * line has only the CRD's name if the release may not read it. The snapshots of one revision or one
 * uninstall share an id, and ids sort by time.
 *
 * An old snapshot that has the only copy of an edit is reduced, and not deleted. It keeps its id
 * and its format, and its objects are as edits_select() leaves them; see edits.h. */
#pragma once

#include "keelson/cluster/target.h"

#define SNAPSHOT_TYPE "keelson.dev/snapshot.v1"
#define LABEL_SNAPSHOT KEELSON_PREFIX "snapshot"
#define LABEL_SNAPSHOT_OF KEELSON_PREFIX "snapshot-of"
#define LABEL_SNAPSHOT_CAUSE KEELSON_PREFIX "snapshot-cause"
#define LABEL_SNAPSHOT_REDUCED KEELSON_PREFIX "snapshot-reduced"
#define ANNOTATION_SNAPSHOT_CRD KEELSON_PREFIX "crd"

typedef struct {
    char text[sizeof "20060102-150405-000"];
} SnapshotId;

SnapshotId snapshot_id_new(void);

/* Where a ChartRelease's snapshots go, and the id that they get. */
struct SnapshotSeries {
    const char *namespace; /* these two say whose they are, and are borrowed */
    const char *name;
    Digest occasion;
    SnapshotId id; /* "" until the first is taken */
};

/* From now on snapshots get `id`; or if that is NULL, the id that the same `occasion` had in an
 * earlier pass, or a new one. */
void snapshot_series_begin(SnapshotSeries *series, const char *occasion, const char *id);

/* Each cause keeps its five newest ids for each CRD, so that none pushes out another's. */
typedef enum {
    SNAPSHOT_OF_CRD, /* an approved change to it, or its deletion */
    SNAPSHOT_OF_PRUNE,
    SNAPSHOT_OF_HOOK,
    SNAPSHOT_OF_UNINSTALL,
} SnapshotCause;

typedef struct {
    SnapshotCause cause;
    const Json *crd;
    /* It takes the place of the series' earlier snapshot of the CRD; otherwise it is added. */
    bool replaces;
    /* For a list of all the CRD's objects: its resourceVersion. Otherwise NULL. */
    const char *listed_at;
} SnapshotHeader;

typedef struct Snapshot Snapshot;

Snapshot *snapshot_begin(const Target *target, const SnapshotHeader *header, Error *err);
bool snapshot_add(Snapshot *snapshot, const Json *object, Error *err);
/* Completes it, records an event, and deletes or reduces those that are too old or unfinished. */
bool snapshot_finish(Snapshot *snapshot, Error *err);
void snapshot_free(Snapshot *snapshot);
DEFINE_AUTO(Snapshot, snapshot_free)

/* The highest `listed_at` of the series' snapshots of the CRD; 0 if there is none. */
bool snapshot_listed_at(const Target *target, const char *crd, uint64_t *version, Error *err);

/* The metadata of every Secret of a ChartRelease's snapshots. */
Json *snapshot_list_parts(Kube *kube, const char *namespace, const char *name, Error *err);
/* Whether one of those is part of a reduced snapshot. */
bool snapshot_is_reduced(const Json *part);
