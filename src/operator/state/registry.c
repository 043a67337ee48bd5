#include "state/registry.h"

static bool holds_now(const Json *resource, const Json *condition)
{
    return json_text_is(condition, "True", "status") &&
           json_integer(condition, "observedGeneration") ==
               json_integer(resource, "metadata", "generation");
}

static void read_status(Peer *peer, const Json *resource)
{
    const Json *status = json_at(resource, "status");
    const Json *ready = json_find(json_at(status, "conditions"), "type", "Ready");
    const Json *latest = NULL;
    JSON_EACH (entry, json_at(status, "history"))
        latest = entry;

    peer->ready = holds_now(resource, ready);
    peer->crds_ready =
        holds_now(resource, json_find(json_at(status, "conditions"), "type", "CRDsReady"));
    peer->installed = latest != NULL;
    peer->deploying =
        latest && json_integer(latest, "revision") != json_integer(status, "revision");
    peer->reason = text_copy(json_text(ready, "reason"));
    peer->origin = text_copy(json_text(latest, "origin"));
    peer->deployed_version = text_copy(json_text(status, "chart", "version"));
    peer->latest_version =
        text_copy(peer->deploying ? json_text(latest, "chart", "version") : peer->deployed_version);
    peer->wanted_version = text_copy(json_text(status, "crds", "wantedVersion"));
    JSON_EACH (item, json_at(status, "crds", "items"))
        VECTOR_PUSH(&peer->crds, (PeerCrd){text_copy(json_text(item, "name")),
                                           text_copy(json_text(item, "bundleVersion")),
                                           json_text_is(item, "Dropped", "action"),
                                           json_text_is(item, "Skipped", "action")});
    JSON_EACH (api, json_at(latest, "apis"))
        text_list_add(&peer->asked_apis, json_key(api));
}

Peer *peer_read(const Json *resource)
{
    const Json *metadata = json_at(resource, "metadata");
    Peer *peer = NEW(Peer);
    peer->spec = spec_read(resource);
    peer->resource_version = strtoull(json_text(metadata, "resourceVersion"), NULL, 10);
    peer->deleting = json_at(metadata, "deletionTimestamp") != NULL;
    peer->listed = true;
    read_status(peer, resource);

    AUTO(Json) orders =
        json_build("[%s, %j, %b, %s]", json_text(metadata, "uid"), json_at(metadata, "generation"),
                   peer->deleting, json_text(metadata, "annotations", ANNOTATION_RECONCILE));
    AUTO(Json) bearing =
        json_build("[%j, %b, %b, %s, %s, %s, %j]", orders, peer->ready, peer->crds_ready,
                   peer->deployed_version, peer->latest_version, peer->wanted_version,
                   json_at(resource, "status", "crds", "items"));
    peer->orders = json_digest(orders);
    peer->bearing = json_digest(bearing);
    return peer;
}

void peer_free(Peer *peer)
{
    if (!peer)
        return;
    spec_free(peer->spec);
    char *texts[] = {peer->reason, peer->origin, peer->deployed_version, peer->latest_version,
                     peer->wanted_version};
    for (size_t i = 0; i < LENGTH(texts); i++)
        free(texts[i]);
    VECTOR_EACH (crd, &peer->crds) {
        free(crd->name);
        free(crd->bundle_version);
    }
    free(peer->crds.items);
    text_list_clear(&peer->asked_apis);
    free(peer);
}

Peer *registry_find(const Registry *registry, const char *key)
{
    Peer *peer = NULL;
    HASH_FIND_STR(registry->peers, key, peer);
    return peer;
}

void registry_add(Registry *registry, Peer *peer)
{
    HASH_ADD_KEYPTR(hh, registry->peers, peer->spec->key, strlen(peer->spec->key), peer);
}

Peer *registry_take(Registry *registry, const char *key)
{
    Peer *peer = registry_find(registry, key);
    if (peer)
        HASH_DEL(registry->peers, peer);
    return peer;
}

void registry_clear(Registry *registry)
{
    Peer *peer = registry->peers;
    HASH_CLEAR(hh, registry->peers);
    while (peer) {
        Peer *next = peer->hh.next;
        peer_free(peer);
        peer = next;
    }
}

const PeerCrd *peer_ships(const Peer *peer, const char *crd)
{
    if (!peer)
        return NULL;
    VECTOR_EACH (item, &peer->crds)
        if (text_equal(item->name, crd) && !item->dropped)
            return item;
    return NULL;
}

const Reference *registry_provider(const Registry *registry, const Peer *peer, const char *crd)
{
    VECTOR_EACH (reference, &peer->spec->crds.from)
        if (peer_ships(registry_find(registry, reference->key), crd))
            return reference;
    return NULL;
}

bool registry_uses(const Registry *registry, const Peer *peer, const char *crd)
{
    return peer_ships(peer, crd) || registry_provider(registry, peer, crd);
}
