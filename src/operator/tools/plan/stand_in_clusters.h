/* The clusters of files in a plan against a base: home, and one for each kubeconfig Secret. */
#pragma once

#include "planner.h"

typedef struct {
    Cluster cluster;
    char *secret; /* "NAMESPACE/NAME" */
} OtherCluster;

/* Zeroed means none. It must not move, and has to outlive the planner's passes. */
typedef struct {
    const PlanRequest *request;
    Cluster *home;
    VECTOR(OtherCluster *) others;
    bool serves_any_version;
} StandInClusters;

/* Has the planner's fleet use them. */
void stand_in_clusters_begin(StandInClusters *clusters, Planner *planner);
/* files_serve_any_version() for all, those to come too. */
void stand_in_clusters_serve_any_version(StandInClusters *clusters, bool any);
void stand_in_clusters_clear(StandInClusters *clusters);
DEFINE_SCOPED(StandInClusters, stand_in_clusters_clear)
