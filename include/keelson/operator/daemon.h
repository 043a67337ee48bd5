/* The operator as a process. */
#pragma once

#include "keelson/json/selector.h"
#include "keelson/kube/lease.h"

/* Everything is borrowed. A list of namespaces or prefixes may hold "*". */
typedef struct {
    const char *listen;
    const TextList *trusted_namespaces;
    const TextList *shared_namespaces;
    const TextList *allowed_repositories;
    const TextList *allowed_clusters;
    const char *cache_folder; /* NULL for no cache */
    const Selector *selector;
    Lease *lease; /* NULL to lead without an election */
    size_t workers;
    size_t memory_limit; /* in bytes, for the daemon and its children together; 0 for none */
    Milliseconds stuck_after;
    const Milliseconds *server_lag; /* NULL to go by the signs of several API servers */
    const char *own_namespace;      /* where its signing keys are */
    const char *receivers_file;     /* of notices; NULL for none */
} DaemonOptions;

/* Watches and reconciles until the loop is stopped. Fails if the Lease is lost. */
bool daemon_run(Kube *kube, const DaemonOptions *options, Error *err);
