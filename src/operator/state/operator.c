#include "state/operator.h"

#include "keelson/kube/list.h"

/* One commit's changes arrive one by one. This gives a release's dependencies time to show theirs.
 */
#define SETTLING_TIME ((Milliseconds)500)

void operator_clear(Operator *shared)
{
    registry_clear(&shared->registry);
    crd_index_clear(&shared->crds);
    repositories_clear(&shared->repositories);
    text_list_clear(&shared->locks.held);
    queue_clear(&shared->queue);
}

bool operator_fill(Operator *shared, Error *err)
{
    AUTO(char) releases_path = kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, NULL, NULL);
    SCOPED(KubeList) releases = {.kube = shared->kube, .path = releases_path};
    for (Json *item; (item = kube_list_next(&releases));)
        registry_add(&shared->registry, peer_read(item));
    /* Where Keelson is not installed yet there are none. */
    if (releases.failure.kind != ERROR_NOT_FOUND && !kube_list_finish(&releases, err))
        return error_wrap(err, "listing the ChartReleases");

    AUTO(char) crds_path = crd_path(NULL);
    SCOPED(KubeList) crds = {.kube = shared->kube, .path = crds_path, .flags = KUBE_METADATA};
    for (Json *item; (item = kube_list_next(&crds));)
        crd_index_put(&shared->crds, item);
    return kube_list_finish(&crds, err) || error_wrap(err, "listing the CRDs");
}

bool namespaces_include(const TextList *namespaces, const char *namespace)
{
    return text_list_has(namespaces, "*") || text_list_has(namespaces, namespace);
}

Kube *operator_identity(const Operator *shared, const Spec *spec)
{
    if (!shared->trusted ||
        (!*spec->service_account && namespaces_include(shared->trusted, spec->namespace)))
        return kube_as(shared->kube, NULL, NULL);
    return kube_as(shared->kube, spec->namespace, spec_account(spec));
}

bool operator_has_charge_of(const Operator *shared, const char *key)
{
    const Peer *peer = registry_find(&shared->registry, key);
    return peer && peer->selected;
}

static bool names(const Peer *peer, const Peer *other)
{
    return references_find(&peer->spec->crds.from, other->spec->key) ||
           references_find(&peer->spec->depends_on, other->spec->key);
}

static bool bears_on(const Registry *registry, const Peer *changed, const Peer *other)
{
    if (names(other, changed) || references_find(&changed->spec->crds.from, other->spec->key))
        return true;
    if (other->ready || (other->deploying && !other->deleting))
        return false;
    if (names(changed, other) || text_equal(other->reason, "CRDConflict") ||
        text_equal(other->reason, "OutsideVersionWindow"))
        return true;
    VECTOR_EACH (crd, &other->crds)
        if (registry_uses(registry, changed, crd->name))
            return true;
    return false;
}

static void queue_related(Operator *shared, const Peer *changed)
{
    REGISTRY_EACH (other, &shared->registry)
        if (!text_equal(other->spec->key, changed->spec->key) &&
            bears_on(&shared->registry, changed, other))
            queue_add(&shared->queue, other->spec->key, 0);
}

Milliseconds peer_settling_time(const Peer *peer)
{
    return peer->spec->depends_on.count ? SETTLING_TIME : 0;
}

void operator_see_release(Operator *shared, const Json *resource)
{
    AUTO(Peer) seen = peer_read(resource);
    Peer *known = registry_find(&shared->registry, seen->spec->key);
    if (known && known->listed && known->resource_version >= seen->resource_version)
        return;

    AUTO(Peer) before = registry_take(&shared->registry, seen->spec->key);
    Peer *now = TAKE(seen);
    now->selected = selector_matches(shared->selector, json_at(resource, "metadata", "labels"));
    registry_add(&shared->registry, now);
    if (!now->selected)
        queue_drop(&shared->queue, now->spec->key);
    else if (!before || !before->selected || !text_equal(before->orders.text, now->orders.text))
        queue_stir(&shared->queue, now->spec->key, peer_settling_time(now));
    if (before && text_equal(before->bearing.text, now->bearing.text))
        return;
    queue_related(shared, now);
    if (before)
        queue_related(shared, before);
}

void operator_forget_release(Operator *shared, const char *key)
{
    AUTO(Peer) gone = registry_take(&shared->registry, key);
    if (!gone)
        return;
    repositories_forget(&shared->repositories, gone->spec->key);
    queue_drop(&shared->queue, gone->spec->key);
    queue_related(shared, gone);
    /* What it owned may now be another's to take. */
    REGISTRY_EACH (other, &shared->registry)
        VECTOR_EACH (crd, &gone->crds)
            if (peer_ships(other, crd->name))
                queue_add(&shared->queue, other->spec->key, 0);
}
