/* What every ChartRelease asks for and has reached, as far as others need to know. A Peer is
 * replaced whenever its resource changes, so no pointer into one outlasts a wait. */
#pragma once

#include <uthash.h>

#include "state/spec.h"

typedef struct {
    char *name;
    char *bundle_version;
    bool dropped;
    bool skipped;
} PeerCrd;

typedef struct {
    Spec *spec;
    uint64_t resource_version;
    Digest orders; /* of what its owner has asked for: identity, generation, deletion, annotation */
    Digest bearing; /* of everything here that bears on other releases */
    bool deleting;
    bool ready;      /* at its present generation */
    bool crds_ready; /* likewise */
    bool installed;  /* it may have objects in the cluster */
    bool deploying;  /* its latest revision is stored, and not deployed yet */
    bool selected;   /* by --selector */
    bool listed;     /* seen in the list under way */
    char *reason;
    char *origin;           /* of its latest revision's chart */
    char *deployed_version; /* "" where there is none */
    char *latest_version;
    char *wanted_version; /* set while it waits for CRDs to suit that version */
    VECTOR(PeerCrd) crds;
    TextList asked_apis;
    UT_hash_handle hh;
} Peer;

/* Zeroed means empty. */
typedef struct {
    Peer *peers;
} Registry;

#define REGISTRY_EACH(peer, registry) \
    for (Peer *peer = (registry)->peers; peer; peer = peer->hh.next)

Peer *peer_read(const Json *resource);
void peer_free(Peer *peer);
DEFINE_AUTO(Peer, peer_free)

Peer *registry_find(const Registry *registry, const char *key);
/* Takes `peer` over. There must be none with its key. */
void registry_add(Registry *registry, Peer *peer);
/* Hands the peer over; NULL if there is none. */
Peer *registry_take(Registry *registry, const char *key);
void registry_clear(Registry *registry);

/* The entry for a CRD that the peer's chart ships, or NULL. */
const PeerCrd *peer_ships(const Peer *peer, const char *crd);
/* The entry of the peer's crds.from that provides it the CRD, or NULL. */
const Reference *registry_provider(const Registry *registry, const Peer *peer, const char *crd);
/* Whether the peer's chart ships the CRD, or a release in its crds.from does. */
bool registry_uses(const Registry *registry, const Peer *peer, const char *crd);
