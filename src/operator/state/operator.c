#include "state/operator.h"

#include "keelson/kube/list.h"
#include "state/drift_watch.h"

/* One commit's changes arrive one by one. This gives a release's dependencies time to show theirs.
 */
#define SETTLING_TIME ((Milliseconds)500)

Operator operator_make(Kube *kube)
{
    return (Operator){.home = cluster_make(kube), .fleet = {.home = kube}};
}

void operator_clear(Operator *shared)
{
    chart_contents_clear(&shared->chart_contents);
    release_cache_clear(&shared->releases);
    repositories_clear(&shared->repositories);
    signing_keys_clear(&shared->signing_keys);
    queue_clear(&shared->queue);
    fleet_clear(&shared->fleet);
    cluster_clear(&shared->home);
    text_list_clear(&shared->locks.held);
}

bool operator_fill(Operator *shared, Error *err)
{
    AUTO(char) releases_path = kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, NULL, NULL);
    SCOPED(KubeList) releases = {.kube = shared->home.kube, .path = releases_path};
    for (Json *item; (item = kube_list_next(&releases));)
        release_cache_add(&shared->releases, peer_read(item));
    /* Where Keelson is not installed yet there are none. */
    if (releases.failure.kind != ERROR_NOT_FOUND && !kube_list_finish(&releases, err))
        return error_wrap(err, "listing the ChartReleases");

    return cluster_list_crds(&shared->home, err);
}

bool namespaces_include(const TextList *namespaces, const char *namespace)
{
    return text_list_has(namespaces, "*") || text_list_has(namespaces, namespace);
}

Kube *operator_identity(const Operator *shared, const Spec *spec)
{
    if (!shared->trusted ||
        (!*spec->service_account && namespaces_include(shared->trusted, spec->namespace)))
        return kube_as(shared->home.kube, NULL, NULL);
    return kube_as(shared->home.kube, spec->namespace, spec_account(spec));
}

Kube *operator_identity_abroad(const Operator *shared, const Cluster *cluster, const Spec *spec)
{
    bool impersonates = shared->trusted && *spec->service_account;
    return kube_as(cluster ? cluster->kube : NULL, spec->namespace,
                   impersonates ? spec->service_account : NULL);
}

bool operator_has_charge_of(const Operator *shared, const char *key)
{
    const Peer *peer = release_cache_find(&shared->releases, key);
    return peer && peer->selected;
}

static void find_awaiting_crds_of(const ReleaseCache *cache, const Peer *shipper, Peers *found)
{
    VECTOR_EACH (crd, &shipper->crds)
        if (!crd->dropped)
            release_cache_look_up(cache, TOPIC_AWAITS_CRD, crd->name, found);
}

static void find_related(const ReleaseCache *cache, const Peer *changed, Peers *found)
{
    release_cache_look_up(cache, TOPIC_NAMES, changed->spec->key, found);
    SCOPED(Peers) neighbours = {0};
    release_cache_look_up(cache, TOPIC_BLOCKED, "", &neighbours);
    find_awaiting_crds_of(cache, changed, &neighbours);
    VECTOR_EACH (neighbour, &neighbours)
        if (peer_may_be_in(*neighbour, changed->cluster))
            VECTOR_PUSH(found, *neighbour);
    VECTOR_EACH (reference, &changed->spec->crds.from) {
        const Peer *provider = release_cache_find(cache, reference->key);
        if (!provider)
            continue;
        VECTOR_PUSH(found, provider);
        find_awaiting_crds_of(cache, provider, found);
    }
    VECTOR_EACH (reference, &changed->spec->depends_on) {
        const Peer *dependency = release_cache_find(cache, reference->key);
        if (dependency && peer_awaits_others(dependency))
            VECTOR_PUSH(found, dependency);
    }
}

void operator_queue_all(Operator *shared, const Peers *peers, Milliseconds delay)
{
    VECTOR_EACH (peer, peers)
        if ((*peer)->selected)
            queue_add(&shared->queue, (*peer)->spec->key, delay);
}

static void queue_related(Operator *shared, const Peer *changed)
{
    SCOPED(Peers) related = {0};
    find_related(&shared->releases, changed, &related);
    VECTOR_EACH (other, &related)
        if (!text_equal((*other)->spec->key, changed->spec->key))
            queue_add(&shared->queue, (*other)->spec->key, 0);
}

Milliseconds peer_settling_time(const Peer *peer)
{
    return peer->spec->depends_on.count ? SETTLING_TIME : 0;
}

/* `kubectl replace` takes the finalizer off, and a restore of etcd turns time back. */
static bool calls_for_pass(const Peer *before, const Peer *now)
{
    if (!before || !before->selected || now->resource_version < before->resource_version)
        return true;
    return !text_equal(before->spec_digest.text, now->spec_digest.text) ||
           (before->has_finalizer && !now->has_finalizer && !now->deleting);
}

void operator_see_release(Operator *shared, const Json *resource)
{
    AUTO(Peer) seen = peer_read(resource);
    Peer *known = release_cache_find(&shared->releases, seen->spec->key);
    if (known && known->listed && known->resource_version >= seen->resource_version)
        return;

    AUTO(Peer) before = release_cache_take(&shared->releases, seen->spec->key);
    Peer *now = TAKE(seen);
    now->selected = selector_matches(shared->selector, json_at(resource, "metadata", "labels"));
    release_cache_add(&shared->releases, now);
    if (now->deleting || now->spec->suspend)
        drift_watch_stop(&shared->queue, now->spec->key);
    if (!now->selected)
        queue_drop(&shared->queue, now->spec->key);
    else if (calls_for_pass(before, now))
        queue_mark_dirty(&shared->queue, now->spec->key, peer_settling_time(now));
    if (before && text_equal(before->peer_digest.text, now->peer_digest.text))
        return;
    queue_related(shared, now);
    if (before)
        queue_related(shared, before);
}

void operator_forget_release(Operator *shared, const char *key)
{
    AUTO(Peer) gone = release_cache_take(&shared->releases, key);
    if (!gone)
        return;
    repositories_forget(&shared->repositories, gone->spec->key);
    queue_drop(&shared->queue, gone->spec->key);
    queue_related(shared, gone);
    /* What it owned may now be another's to take. */
    SCOPED(Peers) heirs = {0};
    AUTO(char) records =
        text_format("%s/%s", gone->spec->storage_namespace, gone->spec->release_name);
    release_cache_look_up(&shared->releases, TOPIC_RECORDS, records, &heirs);
    VECTOR_EACH (crd, &gone->crds)
        release_cache_look_up(&shared->releases, TOPIC_SHIPS, crd->name, &heirs);
    peers_keep_in(&heirs, gone->cluster);
    operator_queue_all(shared, &heirs, 0);
}
