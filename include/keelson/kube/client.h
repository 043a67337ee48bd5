/* The Kubernetes client. write.h has the calls that write.
 *
 * A failed call's ErrorKind follows the HTTP status: NOT_FOUND (404), FORBIDDEN (403),
 * CONFLICT (409), INVALID (400, 422), LIMIT (413) and UNAVAILABLE (401, 429, 5xx, the network).
 * Calls that the server asks to repeat, and reads that break off, are repeated a few times first.
 */
#pragma once

#include "keelson/base/clock.h"
#include "keelson/json/json.h"

/* A connection and the identity to use on it. */
typedef struct Kube Kube;

/* Takes the first of: `kubeconfig` if not NULL, $KUBECONFIG, ~/.kube/config, and the pod's service
 * account. `context` may be NULL for the current one. Nothing is sent yet. */
Kube *kube_open(const char *kubeconfig, const char *context, Error *err);
/* Another identity on the same connection, which must outlive it. With a NULL `account` it is the
 * connection's own. With a NULL `kube` it can send nothing before kube_attach(). */
Kube *kube_as(const Kube *kube, const char *namespace, const char *account);
void kube_attach(Kube *identity, const Kube *kube);
void kube_free(Kube *kube);
DEFINE_AUTO(Kube, kube_free)

/* The pod's namespace, or the context's; "" if neither says. */
const char *kube_namespace(const Kube *kube);
bool kube_is_in_cluster(const Kube *kube);
/* Whether it is to a cluster of files, where nothing outlasts the process; see files.h. */
bool kube_is_files(const Kube *kube);
bool kube_is_impersonating(const Kube *kube);

/* How many requests that do not depend on each other are worth sending at once. It grows with the
 * distance to the server. However many are sent, the connection lets only so many be under way, and
 * fewer after a 429. */
size_t kube_width(const Kube *kube);
/* Whether a round trip is so long that a new connection is dear. */
bool kube_is_far(const Kube *kube);
/* Whom it impersonates; "" for nobody. Borrowed. */
const char *kube_user(const Kube *kube);

/* Is called as each request of this identity begins, and again when its answer has begun or it has
 * been given up. The second call may wait. */
typedef void KubeRequestListener(void *argument, bool writes, bool begins);
void kube_on_request(Kube *kube, KubeRequestListener *listener, void *argument);

typedef struct {
    uint64_t requests;
    uint64_t failed_requests; /* unanswered, or answered with 429 or 5xx */
    uint64_t watch_restarts;
    Milliseconds last_request; /* when the last one began, other than for a watch or a lease */
} KubeCounters;

const KubeCounters *kube_counters(const Kube *kube);

/* "PREFIX[/namespaces/NAMESPACE]/PLURAL[/NAME]", escaped. NULL or "" leaves a part out. */
char *kube_path(const char *api_version, const char *plural, const char *namespace,
                const char *name);
/* From the path of an object to that of its kind in all namespaces, and back. */
char *kube_path_of_kind(const char *object_path);
char *kube_path_in(const char *collection, const char *namespace, const char *name);
/* Appends "?KEY=VALUE" or "&KEY=VALUE" to `*path`, escaped. */
void kube_path_add(char **path, const char *key, const char *value);

typedef enum {
    KUBE_METADATA = 1 << 0, /* answer with apiVersion, kind and metadata only */
    KUBE_DRY_RUN = 1 << 1,
    KUBE_STRICT = 1 << 2,  /* refuse unknown fields instead of dropping them */
    KUBE_AS_HELM = 1 << 3, /* write as the field manager "helm", not "keelson" */
    /* Read from the server's cache, which may lag. Otherwise a list with a label selector can make
     * the server read every object of the namespace from etcd. */
    KUBE_CACHED = 1 << 4,
    KUBE_ORPHAN = 1 << 5, /* a delete leaves the object's dependents */
    KUBE_PROBE = 1 << 6,  /* a get that gives up within seconds; see login.h too */
} KubeFlags;

/* Returns the server's answer. */
Json *kube_get(Kube *kube, const char *path, KubeFlags flags, Error *err);

/* For answers that are not JSON, such as logs. */
bool kube_get_text(Kube *kube, const char *path, Buffer *text, size_t limit, Error *err);
/* Like kube_get(), but a missing object is no failure: `*object` is then NULL. */
bool kube_find(Kube *kube, const char *path, KubeFlags flags, Json **object, Error *err);

typedef struct {
    const char *verb;
    const char *group;
    const char *plural;
    const char *namespace; /* "" for an object of the cluster */
    const char *name;
} KubeAccess;

/* Whether this identity has a right. */
bool kube_may(Kube *kube, const KubeAccess *access, bool *allowed, Error *err);

/* Frees an answer that is not needed, and tells whether there was one. */
bool kube_succeeded(Json *answer);
