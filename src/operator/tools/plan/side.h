/* The objects of one side of a change that releases read: ConfigMaps, Secrets and Flux's sources.
 */
#pragma once

#include "keelson/gitops/checkout.h"
#include "keelson/kube/client.h"

typedef struct {
    const Checkout *files;
    struct SideEntry *entries;
    TextSet made; /* "NAMESPACE/NAME" of what a controller may make of another object here */
} Side;

/* `assumed` may be NULL. Its ConfigMaps count before those of `files`. */
Side side_make(const Checkout *files, const Checkout *assumed);
void side_clear(Side *side);
DEFINE_SCOPED(Side, side_clear)

/* An object that names no namespace is in any. NULL if there is none. */
const FileObject *side_find(const Side *side, const char *kind, const char *namespace,
                            const char *name);
/* Whether something here, such as an ExternalSecret, may make a Secret of that name. */
bool side_may_make(const Side *side, const char *namespace, const char *name);

bool is_flux_source(const Json *object);
/* The cluster's own, for a kind as above. `*object` stays NULL if it has none. */
bool side_read_live(Kube *kube, const char *kind, const char *namespace, const char *name,
                    Json **object, Error *err);
