/* One cluster, and all that a process knows and holds of it. */
#pragma once

#include "keelson/cluster/crd_index.h"
#include "keelson/kube/subscription.h"
#include "keelson/loop/locks.h"

/* It must not move once it is in use. */
typedef struct {
    Kube *kube; /* borrowed; Keelson's own rights. Its connection has discovery */
    CrdIndex crds;
    SharedWatches watches; /* on the kinds of the releases' objects */
    Locks locks;           /* on CRDs by name */
} Cluster;

/* Sends nothing. `kube` must outlive the result. */
Cluster cluster_make(Kube *kube);
/* Fills `crds`, for a process that does not watch them. */
bool cluster_list_crds(Cluster *cluster, Error *err);
/* Its watches must have ended. */
void cluster_clear(Cluster *cluster);
