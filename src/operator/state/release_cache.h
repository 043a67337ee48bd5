/* What every ChartRelease asks for and has reached, as far as others need to know. A Peer is
 * replaced whenever its resource changes, so no pointer into one outlasts a wait. */
#pragma once

#include <uthash.h>

#include "api/spec.h"
#include "keelson/base/multimap.h"

typedef struct {
    char *name;
    char *bundle_version;
    bool dropped;
    bool skipped;
} PeerCrd;

typedef struct {
    Spec *spec;
    uint64_t resource_version;
    Digest spec_digest; /* of what its owner has asked for: identity, generation, deletion,
                           annotation */
    Digest peer_digest; /* of everything here that bears on other releases */
    bool deleting;
    bool has_finalizer;
    bool ready;      /* at its present generation, or when it was suspended */
    bool crds_ready; /* likewise */
    bool has_health; /* the condition is there */
    bool is_unhealthy;
    time_t held_since; /* when Ready turned False, if an upgrade is held or rolled back; else 0 */
    bool source_is_out;
    time_t renew_at;    /* entry_renewal_time() of its latest revision */
    bool installed;     /* it may have objects in the cluster */
    bool deploying;     /* its latest revision is stored, and not deployed yet */
    bool between_steps; /* its route goes on, and it has no revision under way */
    bool selected;      /* by --selector */
    bool listed;        /* seen in the list under way */
    char *cluster;      /* the id of the one that has its objects; NULL while that is not known */
    char *reason;
    char *origin;           /* of its latest revision's chart */
    char *deployed_version; /* "" where there is none */
    char *latest_version;
    char *chart; /* these three are for the metrics */
    char *attempted_version;
    char *newest_version;
    char *wanted_version; /* set while it waits for CRDs to suit that version */
    VECTOR(PeerCrd) crds;
    TextList asked_apis;
    TextList route;         /* see route_list() */
    struct PeerLink *links; /* its entries in the index */
    size_t link_count;
    UT_hash_handle hh;
} Peer;

/* Zeroed means empty. */
typedef struct {
    Peer *peers;
    Multimap index;
} ReleaseCache;

#define RELEASE_CACHE_EACH(peer, cache) \
    for (Peer *peer = (cache)->peers; peer; peer = peer->hh.next)

Peer *peer_read(const Json *resource);
void peer_free(Peer *peer);
DEFINE_AUTO(Peer, peer_free)

Peer *release_cache_find(const ReleaseCache *cache, const char *key);
/* Takes `peer` over. There must be none with its key. */
void release_cache_add(ReleaseCache *cache, Peer *peer);
/* Hands the peer over; NULL if there is none. */
Peer *release_cache_take(ReleaseCache *cache, const char *key);
void release_cache_clear(ReleaseCache *cache);

/* release_index.c: finding releases without a look at all of them. */

typedef enum {
    TOPIC_INPUT,      /* "NAMESPACE/KIND/NAME" that it reads, as in Spec.inputs */
    TOPIC_CHART,      /* "NAMESPACE/NAME" of its chart's ConfigMap */
    TOPIC_FLUX,       /* if it is selected: its Spec.flux_source, and the "KIND/" of that */
    TOPIC_RECORDS,    /* "NAMESPACE/NAME" of its Helm release, by the storage namespace */
    TOPIC_NAMES,      /* the key of a release in its dependsOn or crds.from */
    TOPIC_SHIPS,      /* a CRD that its chart ships */
    TOPIC_AWAITS_CRD, /* a CRD in its status, while peer_awaits_others() holds */
    TOPIC_ASKED,      /* an API group that its chart asked about */
    TOPIC_BLOCKED,    /* "": another release's CRDs or window may be what stops it */
    TOPIC_REFUSED,    /* "": it is neither Ready nor deploying, so a new CRD may help it */
} Topic;

/* Borrowed, and so only until the next wait. */
typedef VECTOR(const Peer *) Peers;

void peers_clear(Peers *peers);
DEFINE_SCOPED(Peers, peers_clear)

/* Adds those to which the subject applies. One may come twice. */
void release_cache_look_up(const ReleaseCache *cache, Topic topic, const char *subject,
                           Peers *found);
/* The same for the subject "NAMESPACE/NAME", with the namespace of `object`. */
void release_cache_look_up_in(const ReleaseCache *cache, Topic topic, const Json *object,
                              const char *name, Peers *found);
/* Drops those that are known to be in another cluster. */
void peers_keep_in(Peers *peers, const char *cluster);
/* Whether there is any. */
bool release_cache_has(const ReleaseCache *cache, Topic topic, const char *subject);
/* For release_cache.c. */
void release_index_add(ReleaseCache *cache, Peer *peer);
void release_index_remove(ReleaseCache *cache, Peer *peer);

/* False only if both clusters are known, and differ. */
bool peer_may_be_in(const Peer *peer, const char *cluster);
/* Whether it is not Ready, and has no revision of its own under way. */
bool peer_awaits_others(const Peer *peer);
bool peer_is_blocked(const Peer *peer);

/* The entry for a CRD that the peer's chart ships, or NULL. */
const PeerCrd *peer_ships(const Peer *peer, const char *crd);
/* The entry of the peer's crds.from that provides it the CRD, or NULL. */
const Reference *release_cache_provider(const ReleaseCache *cache, const Peer *peer,
                                        const char *crd);
/* Whether the peer's chart ships the CRD, or a release in its crds.from does. */
bool release_cache_uses(const ReleaseCache *cache, const Peer *peer, const char *crd);
