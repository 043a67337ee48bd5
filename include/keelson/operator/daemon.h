/* The operator as a process. */
#pragma once

#include "keelson/kube/client.h"

typedef struct {
    const char *listen;
    const TextList *trusted_namespaces;
    size_t workers;
    const TextList *allowed_repositories;
} DaemonOptions;

/* Watches and reconciles until the loop is stopped. */
bool daemon_run(Kube *kube, const DaemonOptions *options, Error *err);
