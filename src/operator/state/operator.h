/* What all reconciles share. The daemon keeps it current by watching; a command fills it once. */
#pragma once

#include "keelson/cluster/cluster.h"
#include "keelson/json/selector.h"
#include "keelson/loop/locks.h"
#include "keelson/source/repository.h"
#include "state/chart_contents.h"
#include "state/fleet.h"
#include "state/metrics.h"
#include "state/queue.h"
#include "state/release_cache.h"
#include "state/signing_keys.h"

typedef struct {
    Cluster home; /* where the ChartReleases and their inputs are */
    Fleet fleet;
    const TextList *trusted; /* namespaces, or "*"; NULL for a command, which acts as its caller */
    const TextList *allowed_repositories; /* for releases that are impersonated */
    const TextList *allowed_clusters;     /* likewise */
    const TextList *shared_namespaces;    /* whose releases those may name */
    const Selector *selector;             /* the releases to reconcile; NULL for a command */
    size_t large_share;                   /* see MemoryBudget */
    const Milliseconds *server_lag;       /* --api-server-lag; NULL if it is not given */
    Locks locks;                          /* on CRDs, by their cluster's id and their name */
    Repositories repositories;
    ReleaseCache releases;
    ChartContents chart_contents;
    SigningKeys signing_keys;
    Queue queue;
    Metrics metrics;
} Operator;

/* With nothing but its clusters set. `kube` must outlive it. */
Operator operator_make(Kube *kube);
void operator_clear(Operator *shared);
DEFINE_SCOPED(Operator, operator_clear)

/* Lists the ChartReleases and CRDs, for a command. */
bool operator_fill(Operator *shared, Error *err);

/* For the lists above, in which "*" stands for all. */
bool namespaces_include(const TextList *namespaces, const char *namespace);
/* The identity with which a release acts at home. */
Kube *operator_identity(const Operator *shared, const Spec *spec);
/* The one with which it acts in another cluster. `cluster` is NULL if that is yet to be reached. */
Kube *operator_identity_abroad(const Operator *shared, const Cluster *cluster, const Spec *spec);

/* Whether the release exists, and is this operator's to reconcile. The cache has those of other
 * shards too, since they own and use CRDs like any other. */
bool operator_has_charge_of(const Operator *shared, const char *key);

/* Each brings the cache up to date, and queues the releases that the change bears on. An older
 * copy than the cache has is passed over. */
void operator_see_release(Operator *shared, const Json *resource);
void operator_forget_release(Operator *shared, const char *key);
/* Queues those that are this operator's. */
void operator_queue_all(Operator *shared, const Peers *peers, Milliseconds delay);
/* How long to wait, after a change to its inputs, before reconciling a release. */
Milliseconds peer_settling_time(const Peer *peer);
