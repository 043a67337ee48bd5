#include "pass/dependencies.h"

#include "pass/rights.h"

/* Whether dependsOn leads from `from` to `to`. If so, `trail` has the way, last step first. */
static bool leads_to(const ReleaseCache *cache, const char *from, const char *to, TextList *visited,
                     TextList *trail)
{
    const Peer *peer = release_cache_find(cache, from);
    if (!peer || text_list_has(visited, from) || visited->count > 1000)
        return false;
    text_list_add(visited, from);
    VECTOR_EACH (dependency, &peer->spec->depends_on) {
        if (text_equal(dependency->key, to) ||
            leads_to(cache, dependency->key, to, visited, trail)) {
            text_list_add(trail, dependency->key);
            return true;
        }
    }
    return false;
}

static bool explain_cycle(const Home *home, Error *err)
{
    SCOPED(TextList) visited = {0};
    SCOPED(TextList) trail = {0};
    if (!leads_to(&home->shared->releases, home->spec->key, home->spec->key, &visited, &trail))
        return false;
    SCOPED(Buffer) way = {0};
    for (size_t i = trail.count; i-- > 0;) {
        if (!rights_may_see(home, trail.items[i]))
            return false;
        buffer_printf(&way, " -> %s", trail.items[i]);
    }
    error_set(err, "spec.dependsOn has a cycle: %s%s. Remove one of its links", home->spec->key,
              way.data);
    return true;
}

/* A stepping provider is Ready only at its end, which it cannot reach unless its user follows. */
static bool is_far_enough(const Spec *spec, const Peer *peer)
{
    return peer->ready ||
           (peer->between_steps && references_find(&spec->crds.from, peer->spec->key));
}

bool dependencies_check(const Home *home, Error *err)
{
    if (!rights_check_references(home, &home->spec->depends_on, "spec.dependsOn", err))
        return false;
    VECTOR_EACH (dependency, &home->spec->depends_on) {
        const Peer *peer = release_cache_find(&home->shared->releases, dependency->key);
        if (peer && is_far_enough(home->spec, peer) && !peer->deleting && !peer->is_unhealthy &&
            !queue_is_unsettled(&home->shared->queue, dependency->key))
            continue;
        const char *state = !peer                               ? "does not exist"
                            : peer->ready && peer->is_unhealthy ? "is not healthy"
                                                                : "is not Ready";
        if (!explain_cycle(home, err))
            error_set(err, "waiting for ChartRelease %s, which %s", dependency->key,
                      rights_may_see(home, dependency->key) ? state : "is missing or not Ready");
        return reason_give(REASON_DEPENDENCY_NOT_READY, err);
    }
    return true;
}

static bool goes_first(const Home *home, const Peer *peer, bool only_deleting)
{
    if (!peer->installed || text_equal(peer->spec->key, home->spec->key))
        return false;
    SCOPED(TextList) visited = {0};
    SCOPED(TextList) trail = {0};
    bool depends = references_find(&peer->spec->depends_on, home->spec->key) &&
                   (peer->deleting || !only_deleting);
    bool takes_crds = references_find(&peer->spec->crds.from, home->spec->key) && peer->deleting &&
                      !references_find(&home->spec->crds.from, peer->spec->key);
    return (depends || takes_crds) &&
           !leads_to(&home->shared->releases, home->spec->key, peer->spec->key, &visited, &trail);
}

bool dependents_check(const Home *home, bool only_deleting, Error *err)
{
    SCOPED(TextList) keys = {0};
    RELEASE_CACHE_EACH (peer, &home->shared->releases)
        if (goes_first(home, peer, only_deleting))
            text_list_add(&keys, peer->spec->key);
    text_list_sort(&keys);
    VECTOR_EACH (key, &keys) {
        bool allowed = false;
        if (!can_control_release(home, *key, &allowed, err))
            return false;
        if (allowed) {
            AUTO(char) dependent = rights_describe_release(home, *key);
            error_set(err,
                      "%s depends on this one, and is uninstalled first. Delete it, or change its "
                      "spec.dependsOn",
                      dependent);
            return reason_give(REASON_DEPENDENCY_NOT_READY, err);
        }
    }
    return true;
}
