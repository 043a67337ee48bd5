/* The ConfigMaps and Secrets that a ChartRelease may name: those of its own namespace. */
#pragma once

#include "keelson/kube/client.h"

typedef struct {
    Kube *kube;
    const char *namespace;
    const Json *given; /* objects that stand in for the cluster's, as `keelson plan` has; or NULL */
    /* If not NULL, is shown each object that is read from the cluster. */
    void (*saw)(const Json *object, void *argument);
    void *argument;
} SourceScope;

/* `kind` is "ConfigMap" or "Secret". Fails with ERROR_NOT_FOUND if there is none. A given object
 * that SOPS has encrypted does not stand in. */
Json *source_read_object(const SourceScope *scope, const char *kind, const char *name, Error *err);
bool source_is_given_encrypted(const SourceScope *scope, const char *kind, const char *name);
/* Appends the bytes under `key`; false if there is no such key. */
bool source_read_key(const Json *object, const char *key, Buffer *value);
