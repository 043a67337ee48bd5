#include "state/release_cache.h"

typedef struct PeerLink {
    MultimapEntry entry;
    const Peer *peer;
} PeerLink;

static char *key_of(Topic topic, const char *subject)
{
    return text_format("%d:%s", topic, subject);
}

static void add_key(TextList *keys, Topic topic, const char *subject)
{
    VECTOR_PUSH(keys, key_of(topic, subject));
}

static void add_key_in(TextList *keys, Topic topic, const char *namespace, const char *name)
{
    AUTO(char) subject = text_format("%s/%s", namespace, name);
    add_key(keys, topic, subject);
}

static void list_spec_keys(const Spec *spec, TextList *keys)
{
    VECTOR_EACH (input, &spec->inputs)
        add_key_in(keys, TOPIC_INPUT, spec->namespace, *input);
    if (*spec->chart_configmap)
        add_key_in(keys, TOPIC_CHART, spec->namespace, spec->chart_configmap);
    add_key_in(keys, TOPIC_RECORDS, spec->storage_namespace, spec->release_name);
    VECTOR_EACH (reference, &spec->depends_on)
        add_key(keys, TOPIC_NAMES, reference->key);
    VECTOR_EACH (reference, &spec->crds.from)
        add_key(keys, TOPIC_NAMES, reference->key);
}

static void list_flux_keys(const char *source, TextList *keys)
{
    AUTO(char) kind = text_format("%.*s/", (int)strcspn(source, "/"), source);
    add_key(keys, TOPIC_FLUX, kind);
    add_key(keys, TOPIC_FLUX, source);
}

static void list_status_keys(const Peer *peer, TextList *keys)
{
    VECTOR_EACH (crd, &peer->crds) {
        if (!crd->dropped)
            add_key(keys, TOPIC_SHIPS, crd->name);
        if (peer_awaits_others(peer))
            add_key(keys, TOPIC_AWAITS_CRD, crd->name);
    }
    VECTOR_EACH (api, &peer->asked_apis) {
        AUTO(char) group = text_format("%.*s", (int)strcspn(*api, "/"), *api);
        add_key(keys, TOPIC_ASKED, group);
    }
    if (peer_is_blocked(peer))
        add_key(keys, TOPIC_BLOCKED, "");
    /* One that is deploying has its own back-off, and would run its hooks again. */
    if (!peer->ready && !peer->deploying && !text_equal(peer->reason, "TestFailed"))
        add_key(keys, TOPIC_REFUSED, "");
}

void release_index_add(ReleaseCache *cache, Peer *peer)
{
    SCOPED(TextList) keys = {0};
    list_spec_keys(peer->spec, &keys);
    list_status_keys(peer, &keys);
    if (peer->selected && *peer->spec->flux_source)
        list_flux_keys(peer->spec->flux_source, &keys);
    peer->links = memory_new(keys.count * sizeof(PeerLink));
    peer->link_count = keys.count;
    for (size_t i = 0; i < keys.count; i++) {
        peer->links[i].peer = peer;
        multimap_add(&cache->index, keys.items[i], &peer->links[i].entry);
    }
}

void release_index_remove(ReleaseCache *cache, Peer *peer)
{
    while (peer->link_count)
        multimap_remove(&cache->index, &peer->links[--peer->link_count].entry);
    free(TAKE(peer->links));
}

void release_cache_look_up(const ReleaseCache *cache, Topic topic, const char *subject,
                           Peers *found)
{
    AUTO(char) key = key_of(topic, subject);
    for (PeerLink *link = multimap_first(&cache->index, key); link;
         link = multimap_next(&link->entry))
        VECTOR_PUSH(found, link->peer);
}

void release_cache_look_up_in(const ReleaseCache *cache, Topic topic, const Json *object,
                              const char *name, Peers *found)
{
    AUTO(char) subject = text_format("%s/%s", json_text(object, "metadata", "namespace"), name);
    release_cache_look_up(cache, topic, subject, found);
}

bool release_cache_has(const ReleaseCache *cache, Topic topic, const char *subject)
{
    AUTO(char) key = key_of(topic, subject);
    return multimap_first(&cache->index, key) != NULL;
}

void peers_keep_in(Peers *peers, const char *cluster)
{
    size_t kept = 0;
    VECTOR_EACH (peer, peers)
        if (peer_may_be_in(*peer, cluster))
            peers->items[kept++] = *peer;
    peers->count = kept;
}

void peers_clear(Peers *peers)
{
    free(peers->items);
    *peers = (Peers){0};
}
