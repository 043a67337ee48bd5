/* Deleting what a release no longer has. An object goes only if the live one is still the
 * release's and nothing says to keep it. CRDs never go this way. */
#pragma once

#include "keelson/release/manifest.h"

typedef struct {
    const Release *release;
    const TextList *crds; /* the names of all the cluster's CRDs */
    bool best_effort;     /* goes on past failures, and waits for nothing */
} Removal;

/* Deletes the custom resources among `old` that `kept` lacks, and waits until they are gone, so
 * that their controller can still finalize them. `kept` may be NULL. */
bool removal_delete_custom(const Removal *removal, Manifest *old, const Manifest *kept, Error *err);
/* Deletes the rest, last applied first. */
bool removal_delete_rest(const Removal *removal, Manifest *old, const Manifest *kept, Error *err);

/* Whether a located object would be left, given its live metadata. */
bool removal_spares(const Removal *removal, const Object *object, const Json *live);

/* Waits while the object at `path` is terminating. */
bool removal_await_gone(const Release *release, const char *path, Patience *patience, Error *err);
