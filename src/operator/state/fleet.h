/* The other clusters. Releases whose kubeconfigs come to the same server and credentials share one
 * Remote, with its connections and watches. Nothing is shared between different credentials. */
#pragma once

#include "api/spec.h"
#include "keelson/cluster/cluster.h"

typedef struct Fleet Fleet;

typedef struct Remote {
    Cluster cluster; /* its `id` is NULL until it has answered */
    Fleet *fleet;
    Json *login;      /* see login_read() */
    TextList sources; /* the digests of the kubeconfigs that came to this login */
    char *uid;        /* of its kube-system */
    size_t users;
    Error outage;             /* why the last probe failed */
    Milliseconds probe_began; /* these two are the last finished one's */
    Milliseconds probe_ended;
    bool is_probing;
    bool is_listed; /* the fleet offers it to new users */
    WaitQueue changed;
    struct Remote *prev, *next;
} Remote;

/* Set the members down to `only_plans` and zero the rest. */
struct Fleet {
    Kube *home;
    /* Is given each new one, and frees it once it has no users. If this is NULL, all stay until
     * fleet_clear(). */
    void (*watch)(Remote *remote, void *argument);
    /* If not NULL, gives the cluster of any release, and nothing is dialled. */
    Cluster *(*stand_in)(const Spec *spec, void *argument);
    void *argument;
    bool only_plans; /* each connection gets an overlay */
    Remote *remotes;
    char *home_uid; /* NULL until it is needed; "" if it may not be read */
};

/* These two count the caller as a user. The first gives NULL unless that kubeconfig is known. */
Remote *fleet_find(Fleet *fleet, const Digest *source);
/* Sends nothing. */
Remote *fleet_open(Fleet *fleet, const Digest *source, const Json *login, Error *err);
void fleet_close_idle(const Fleet *fleet);
void fleet_clear(Fleet *fleet);

Remote *remote_hold(Remote *remote);
/* Ends one use. Both take NULL. */
void remote_release(Remote *remote);
DEFINE_AUTO(Remote, remote_release)
void remote_free(Remote *remote);

/* Makes sure that the cluster has answered after `since`, and that its CRDs are known. Callers
 * share one probe. While it fails, so does every other request, at once. */
bool remote_reach(Remote *remote, Milliseconds since, Error *err);
