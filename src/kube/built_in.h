/* The kinds that an API server serves by default, and in which versions of Kubernetes. */
#pragma once

#include "keelson/kube/discovery.h"

typedef struct {
    const char *api_version;
    const char *kinds; /* a kind of the cluster's scope has "!" before it */
    /* Minors of Kubernetes 1; 0 for none. */
    int introduced;
    int deprecated;
    int removed;
} BuiltInApi;

void built_in_list(int minor, KubeResources *resources);
/* The row of a kind, or with a NULL `kind` of a plural; NULL if there is none. */
const BuiltInApi *built_in_find(const char *api_version, const char *kind, const char *plural,
                                KubeResource *resource);
bool built_in_has_group(const char *group);
