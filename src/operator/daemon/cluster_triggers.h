/* Which releases a change in a cluster that has their objects queues, at home or elsewhere. */
#pragma once

#include "keelson/kube/watch.h"
#include "state/operator.h"

#define CRDS_PATH "/apis/" CRD_API_VERSION "/" CRD_PLURAL
#define SECRETS_PATH "/api/v1/secrets"

/* Keeps the cluster's index, and with `queues` queues the releases that the CRD bears on. */
void cluster_triggers_see_crd(Operator *shared, Cluster *cluster, bool queues, WatchEvent event,
                              const Json *crd);
/* For Helm's records and the CRD bundles. */
void cluster_triggers_see_secret(Operator *shared, const Cluster *cluster, WatchEvent event,
                                 const Json *secret);
