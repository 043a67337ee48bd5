/* One cluster, and all that a process knows and holds of it. */
#pragma once

#include "keelson/cluster/crd_index.h"
#include "keelson/kube/subscription.h"

/* The one that has the ChartReleases. */
#define HOME_CLUSTER ""

/* It must not move once it is in use. */
typedef struct {
    Kube
        *kube; /* borrowed; Keelson's own rights, or a kubeconfig's. Its connection has discovery */
    CrdIndex crds;
    SharedWatches watches; /* on the kinds of the releases' objects */
    /* The same for every way to one cluster: the UID of its kube-system, or HOME_CLUSTER. Borrowed.
     */
    const char *id;
    struct Sweep *sweeps; /* the searches for dependents that releases share */
    WaitQueue sweep_ended;
} Cluster;

/* Sends nothing. `kube` must outlive the result. */
Cluster cluster_make(Kube *kube);
bool cluster_is_abroad(const Cluster *cluster);
/* Fills `crds`, for a process that does not watch them. */
bool cluster_list_crds(Cluster *cluster, Error *err);
/* Its watches must have ended. */
void cluster_clear(Cluster *cluster);
