#include "state/operator.h"

#include "keelson/kube/list.h"

/* One commit's changes arrive one by one. This gives a release's dependencies time to show theirs.
 */
#define SETTLING_TIME ((Milliseconds)500)

void operator_clear(Operator *operator)
{
    registry_clear(&operator->registry);
    crd_index_clear(&operator->crds);
    repositories_clear(&operator->repositories);
    text_list_clear(&operator->locks.held);
    queue_clear(&operator->queue);
}

bool operator_fill(Operator *operator, Error * err)
{
    AUTO(char) releases_path = kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, NULL, NULL);
    SCOPED(KubeList) releases = {.kube = operator->kube, .path = releases_path};
    for (Json *item; (item = kube_list_next(&releases));)
        registry_add(&operator->registry, peer_read(item));
    /* Where Keelson is not installed yet there are none. */
    if (releases.failure.kind != ERROR_NOT_FOUND && !kube_list_finish(&releases, err))
        return error_wrap(err, "listing the ChartReleases");

    AUTO(char) crds_path = crd_path(NULL);
    SCOPED(KubeList) crds = {.kube = operator->kube, .path = crds_path, .flags = KUBE_METADATA};
    for (Json *item; (item = kube_list_next(&crds));)
        crd_index_put(&operator->crds, item);
    return kube_list_finish(&crds, err) || error_wrap(err, "listing the CRDs");
}

Kube *operator_identity(const Operator *operator, const Spec * spec)
{
    const TextList *trusted = operator->trusted;
    bool named = *spec->service_account != '\0';
    if (!trusted ||
        (!named && (text_list_has(trusted, "*") || text_list_has(trusted, spec->namespace))))
        return kube_as(operator->kube, NULL, NULL);
    return kube_as(operator->kube, spec->namespace, named ? spec->service_account : "default");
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

static void queue_related(Operator *operator, const Peer * changed)
{
    REGISTRY_EACH(other, &operator->registry)
    if (!text_equal(other->spec->key, changed->spec->key) &&
        bears_on(&operator->registry, changed, other))
        queue_add(&operator->queue, other->spec->key, 0);
}

Milliseconds peer_settling_time(const Peer *peer)
{
    return peer->spec->depends_on.count ? SETTLING_TIME : 0;
}

void operator_see_release(Operator *operator, const Json * resource)
{
    AUTO(Peer) seen = peer_read(resource);
    Peer *known = registry_find(&operator->registry, seen->spec->key);
    if (known && known->listed && known->resource_version >= seen->resource_version)
        return;

    AUTO(Peer) before = registry_take(&operator->registry, seen->spec->key);
    Peer *now = TAKE(seen);
    registry_add(&operator->registry, now);
    if (!before || !text_equal(before->orders.text, now->orders.text))
        queue_stir(&operator->queue, now->spec->key, peer_settling_time(now));
    if (before && text_equal(before->bearing.text, now->bearing.text))
        return;
    queue_related(operator, now);
    if (before)
        queue_related(operator, before);
}

void operator_forget_release(Operator *operator, const char * key)
{
    AUTO(Peer) gone = registry_take(&operator->registry, key);
    if (!gone)
        return;
    repositories_forget(&operator->repositories, gone->spec->key);
    queue_stir(&operator->queue, gone->spec->key, 0);
    queue_related(operator, gone);
    /* What it owned may now be another's to take. */
    REGISTRY_EACH(other, &operator->registry)
    VECTOR_EACH (crd, &gone->crds)
        if (peer_ships(other, crd->name))
            queue_add(&operator->queue, other->spec->key, 0);
}
