#include "release_cache.h"

#include <stdlib.h>

#include "api/status.h"

static char *copy_or_empty(const char *text)
{
    return text_copy(text_or_empty(text));
}

static void read_status(Peer *peer, const Json *resource)
{
    SCOPED(Status) status = status_read(json_at(resource, "status"));
    int generation = (int)json_integer(resource, "metadata", "generation");
    const Condition *ready = status_condition(&status, CONDITION_READY);
    const Condition *source = status_condition(&status, CONDITION_SOURCE_READY);
    const HistoryEntry *latest = history_latest(&status.history);

    /* To set spec.suspend makes a generation that no pass reports on. */
    if (peer->spec->suspend && ready)
        generation = ready->generation;
    peer->ready = status_holds(&status, CONDITION_READY, generation);
    peer->crds_ready = status_holds(&status, CONDITION_CRDS_READY, generation);
    peer->has_health = status_condition(&status, CONDITION_HEALTHY) != NULL;
    peer->is_unhealthy = status_is(&status, CONDITION_HEALTHY, "False");
    if (ready &&
        (status.pending.digest || text_equal(ready->reason, reason_name(REASON_ROLLED_BACK))))
        peer->held_since = clock_parse_timestamp(text_or_empty(ready->since));
    peer->chart = copy_or_empty(latest ? latest->chart.name : NULL);
    peer->attempted_version = text_copy(status.attempted_version);
    peer->newest_version =
        text_copy(status.source.newer_major ? status.source.newer_major : status.source.newest);
    peer->source_is_out = source && !text_equal(source->status, "True");
    peer->renew_at = entry_renewal_time(latest);
    peer->cluster = text_copy(status_cluster_id(&status, peer->spec));
    peer->installed = latest != NULL;
    peer->deploying = latest && latest->revision != status.revision;
    peer->between_steps = route_goes_on(&status) && !peer->deploying;
    route_list(&status.route, &peer->route);
    peer->reason = copy_or_empty(ready ? ready->reason : NULL);
    peer->origin = copy_or_empty(latest ? latest->origin : NULL);
    peer->deployed_version = copy_or_empty(status.chart.version);
    peer->latest_version =
        copy_or_empty(latest && peer->deploying ? latest->chart.version : status.chart.version);
    peer->wanted_version = copy_or_empty(status.crds.wanted_version);
    VECTOR_EACH (item, &status.crds.items)
        VECTOR_PUSH(&peer->crds, (PeerCrd){.name = copy_or_empty(item->name),
                                           .bundle_version = copy_or_empty(item->bundle_version),
                                           .dropped = item->action == CRD_DROPPED,
                                           .skipped = item->action == CRD_SKIPPED});
    JSON_EACH (api, latest ? latest->apis : NULL)
        text_list_add(&peer->asked_apis, json_key(api));
}

Peer *peer_read(const Json *resource)
{
    const Json *metadata = json_at(resource, "metadata");
    Peer *peer = NEW(Peer);
    peer->spec = spec_read(resource);
    peer->resource_version = strtoull(json_text(metadata, "resourceVersion"), NULL, 10);
    peer->deleting = json_at(metadata, "deletionTimestamp") != NULL;
    peer->has_finalizer = json_has_text(json_at(metadata, "finalizers"), RELEASE_FINALIZER);
    peer->listed = true;
    read_status(peer, resource);

    AUTO(Json) spec_digest = json_build(
        "[%s, %j, %b, %s, %b, %s, %s, %b, %s]", json_text(metadata, "uid"),
        json_at(metadata, "generation"), peer->deleting,
        json_text(metadata, "annotations", ANNOTATION_RECONCILE), peer->spec->skips_dry_run,
        peer->spec->rotate, peer->spec->approved, peer->spec->suspend, peer->spec->command);
    AUTO(Json) peer_digest = json_build(
        "[%j, %s, %b, %b, %b, %s, %s, %s, %j, %j]", spec_digest, peer->cluster, peer->ready,
        peer->is_unhealthy, peer->crds_ready, peer->deployed_version, peer->latest_version,
        peer->wanted_version, json_at(resource, "status", "crds", "items"),
        json_at(resource, "status", "route", "next"));
    peer->spec_digest = json_digest(spec_digest);
    peer->peer_digest = json_digest(peer_digest);
    return peer;
}

void peer_free(Peer *peer)
{
    if (!peer)
        return;
    spec_free(peer->spec);
    char *texts[] = {
        peer->reason,         peer->origin, peer->deployed_version,  peer->latest_version,
        peer->wanted_version, peer->chart,  peer->attempted_version, peer->newest_version};
    for (size_t i = 0; i < LENGTH(texts); i++)
        free(texts[i]);
    VECTOR_EACH (crd, &peer->crds) {
        free(crd->name);
        free(crd->bundle_version);
    }
    free(peer->crds.items);
    free(peer->cluster);
    text_list_clear(&peer->asked_apis);
    text_list_clear(&peer->route);
    free(peer);
}

Peer *release_cache_find(const ReleaseCache *cache, const char *key)
{
    Peer *peer = NULL;
    HASH_FIND_STR(cache->peers, key, peer);
    return peer;
}

void release_cache_add(ReleaseCache *cache, Peer *peer)
{
    HASH_ADD_KEYPTR(hh, cache->peers, peer->spec->key, strlen(peer->spec->key), peer);
    release_index_add(cache, peer);
}

Peer *release_cache_take(ReleaseCache *cache, const char *key)
{
    Peer *peer = release_cache_find(cache, key);
    if (!peer)
        return NULL;
    HASH_DEL(cache->peers, peer);
    release_index_remove(cache, peer);
    return peer;
}

void release_cache_clear(ReleaseCache *cache)
{
    Peer *peer = cache->peers;
    HASH_CLEAR(hh, cache->peers);
    while (peer) {
        Peer *next = peer->hh.next;
        release_index_remove(cache, peer);
        peer_free(peer);
        peer = next;
    }
}

bool peer_may_be_in(const Peer *peer, const char *cluster)
{
    return !peer->cluster || !cluster || text_equal(peer->cluster, cluster);
}

bool peer_awaits_others(const Peer *peer)
{
    return !peer->ready && (!peer->deploying || peer->deleting);
}

bool peer_is_blocked(const Peer *peer)
{
    return peer_awaits_others(peer) && (text_equal(peer->reason, "CRDConflict") ||
                                        text_equal(peer->reason, "OutsideVersionWindow"));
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

const Reference *release_cache_provider(const ReleaseCache *cache, const Peer *peer,
                                        const char *crd)
{
    VECTOR_EACH (reference, &peer->spec->crds.from)
        if (peer_ships(release_cache_find(cache, reference->key), crd))
            return reference;
    return NULL;
}

bool release_cache_uses(const ReleaseCache *cache, const Peer *peer, const char *crd)
{
    return peer_ships(peer, crd) || release_cache_provider(cache, peer, crd);
}
