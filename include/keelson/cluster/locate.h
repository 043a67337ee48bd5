/* Finding objects' kinds in the cached discovery. */
#pragma once

#include "keelson/cluster/target.h"
#include "keelson/crd/bundle.h"

/* Finds the object's URL, and gives it the release's namespace if it needs one. `any_version` suits
 * reading and deleting, for which another version of the kind will do. */
bool object_locate(Object *object, const Target *target, bool any_version, Error *err);
/* The URL path to which a located object is posted. */
char *object_collection(const Object *object, const Target *target, Error *err);

/* Gives each object its key and its `serving`, and a path if it can have one. `coming` has the CRDs
 * that are about to be written, and may be NULL. */
void manifest_locate(Manifest *manifest, const Target *target, const CrdBundle *coming);
