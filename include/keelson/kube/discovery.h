/* What the API server serves. The answers are cached with the connection, and fetched with its own
 * identity: every authenticated user may read them. */
#pragma once

#include "keelson/kube/client.h"

/* Brings the cache up to date. An unchanged list costs two empty answers. */
bool discovery_refresh(Kube *kube, Error *err);
/* When the last refresh that succeeded began; 0 if there was none. */
Milliseconds discovery_refreshed(const Kube *kube);

/* Adds every "GROUP/VERSION" and "GROUP/VERSION/KIND" in the cache. */
void discovery_list_apis(const Kube *kube, TextList *apis);
/* Whether the cache holds `api`, in either of those forms. */
bool discovery_has_api(const Kube *kube, const char *api);

typedef enum {
    API_SERVED,
    API_ABSENT,
    API_PENDING, /* it has an APIService, and the server does not list it yet, as while it starts */
    API_SILENT,  /* its aggregated server does not answer, so its kinds are not known */
} ApiState;

ApiState discovery_state_of(const Kube *kube, const char *api);

/* Such as "v1.34.3". It is asked for again after each refresh has begun. */
char *discovery_server_version(Kube *kube, Error *err);

typedef struct {
    char *api_version;
    char *kind;
    char *plural;
    bool namespaced;
    bool is_deletable; /* as against a view of something else, such as a pod's metrics */
    bool is_assumed;   /* a custom resource's, in a cluster of files that lacks its CRD */
} KubeResource;

/* "PLURAL.GROUP", as a CRD would be named. */
char *kube_resource_name(const KubeResource *resource);
void kube_resource_clear(KubeResource *resource);
DEFINE_SCOPED(KubeResource, kube_resource_clear)

typedef VECTOR(KubeResource) KubeResources;

void kube_resources_clear(KubeResources *resources);

/* Adds each namespaced kind whose objects can be deleted, at its preferred version. Fails with
 * ERROR_UNAVAILABLE, after adding the others, if an API does not answer. */
bool discovery_list_stored(const Kube *kube, KubeResources *resources, Error *err);
/* The same, with the kinds of the cluster's scope too. */
bool discovery_list_all_stored(const Kube *kube, KubeResources *resources, Error *err);

/* These answer from the cache. They fail with ERROR_NOT_FOUND if the kind is not served, and with
 * ERROR_UNAVAILABLE if its group is there but does not answer. */
bool discovery_find(const Kube *kube, const char *api_version, const char *kind,
                    KubeResource *resource, Error *err);
/* The same, but any version of the group will do when that one is not served. */
bool discovery_find_any_version(const Kube *kube, const char *api_version, const char *kind,
                                KubeResource *resource, Error *err);
/* By a CRD's name, "PLURAL.GROUP", at the preferred version. */
bool discovery_find_crd(const Kube *kube, const char *name, KubeResource *resource, Error *err);
