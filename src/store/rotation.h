/* Deleting the old snapshots of one CRD and cause, but for the only copies of others' fields. */
#pragma once

#include "keelson/store/snapshot.h"

/* `cause` is the value of LABEL_SNAPSHOT_CAUSE, and `parts` is from snapshot_list_parts(). */
bool rotation_delete_unfinished(const Target *target, const char *crd, const char *cause,
                                const Json *parts, Error *err);
/* If a read or a write fails, nothing is deleted. A snapshot that is damaged, or too large for the
 * release's memory budget, stays and holds up no other. */
bool rotation_run(const Target *target, const char *crd, const char *cause, const Json *parts,
                  Error *err);
