/* Snapshots of custom resources, taken before anything destroys them or their fields.
 *
 * A snapshot is a vault (release/vault.h) in the ChartRelease's namespace that nothing owns, so it
 * outlives the release. It holds one CRD's objects, a line of JSON each, after a line with the CRD.
 * Those of one operation share an id, and ids sort by time. */
#pragma once

#include "keelson/base/marks.h"
#include "keelson/crd/change.h"
#include "reconcile/context.h"

#define SNAPSHOT_TYPE "keelson.dev/snapshot.v1"
#define LABEL_SNAPSHOT KEELSON_PREFIX "snapshot"
#define LABEL_SNAPSHOT_OF KEELSON_PREFIX "snapshot-of"
#define ANNOTATION_SNAPSHOT_CRD KEELSON_PREFIX "crd"

typedef struct {
    char text[sizeof "20060102-150405-000"];
} SnapshotId;

SnapshotId snapshot_id_new(void);

/* Saves the objects that `change` would harm, or all if it is NULL. Then deletes the release's
 * oldest snapshots of that CRD, past the five newest. */
bool snapshot_take(Reconcile *r, const char *id, const Json *crd, const CrdChange *change,
                   Error *err);

/* The metadata of every Secret of a ChartRelease's snapshots. */
Json *snapshot_list_parts(Kube *kube, const char *namespace, const char *name, Error *err);
