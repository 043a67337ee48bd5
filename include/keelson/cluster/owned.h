/* Walks the volumes, claims and custom resources that have owners, and the objects that link them
 * to those. It lists metadata only, with the release's rights, and keeps none of it. */
#pragma once

#include "keelson/cluster/target.h"
#include "keelson/kube/discovery.h"

/* It may wait. */
typedef bool OwnedVisitor(const KubeResource *kind, const Json *object, void *argument, Error *err);

typedef struct {
    const TextList *crds;
    const TextList *namespaces; /* of the owners in question */
    bool cluster_wide;          /* one of them has no namespace */
    const TextSet *only;        /* if not NULL, other resources are passed over */
    OwnedVisitor *visit;
    void *argument;
} OwnedScope;

/* A kind that the release may not list counts as empty. Any other failure fails the walk. */
bool owned_walk(const Target *target, const OwnedScope *scope, Error *err);
