#include "crds/windows.h"

#include "decide/route.h"
#include "keelson/crd/ownership_labels.h"
#include "pass/rights.h"

static void set_wanted(Reporter *reporter, const char *version)
{
    text_replace(&reporter->status.crds.wanted_version, version);
}

static void list_shipped(const Peer *provider, TextList *names)
{
    if (!provider)
        return;
    VECTOR_EACH (crd, &provider->crds)
        if (!crd->dropped)
            text_list_add_once(names, crd->name);
}

void windows_list_provided(const Home *home, TextList *names)
{
    VECTOR_EACH (reference, &home->spec->crds.from)
        list_shipped(release_cache_find(&home->shared->releases, reference->key), names);
}

bool windows_check_providers_exist(const Home *home, Error *err)
{
    if (!rights_check_references(home, &home->spec->crds.from, "spec.crds.from", err))
        return false;
    VECTOR_EACH (reference, &home->spec->crds.from) {
        const Peer *provider = release_cache_find(&home->shared->releases, reference->key);
        if (provider && (provider->crds.count || provider->crds_ready))
            continue;
        const char *state = provider ? "has not installed them yet" : "does not exist";
        error_set(err, "waiting for the CRDs of ChartRelease %s, which %s", reference->key,
                  rights_may_see(home, reference->key) ? state : "is missing or not that far yet");
        return reason_give(REASON_DEPENDENCY_NOT_READY, err);
    }
    return true;
}

static CrdWindow window_of(const Spec *spec, const Reference *provider)
{
    CrdWindow window = spec->crds.window;
    window.range = provider ? provider->range : NULL;
    return window;
}

/* The route of either release makes its neighbours one minor apart. `other` may be NULL. */
static bool admits(const Reporter *reporter, const Peer *other, const CrdWindow *window,
                   const char *controller, const char *crds, Error *err)
{
    SCOPED(TextList) own = {0};
    route_list(&reporter->status.route, &own);
    return crd_window_admits_on_route(window, &own, controller, crds) ||
           (other && crd_window_admits_on_route(window, &other->route, controller, crds)) ||
           crd_window_admits(window, controller, crds, err);
}

static bool check_provided(const Home *home, const Cluster *cluster, Reporter *reporter,
                           const Reference *reference, const char *crd, const char *version,
                           Error *err)
{
    AUTO(char) path = crd_path(crd);
    AUTO(Json) live = NULL;
    if (!kube_find(cluster->kube, path, KUBE_METADATA, &live, err))
        return false;
    if (!live || json_at(live, "metadata", "deletionTimestamp")) {
        error_set(err, "waiting for ChartRelease %s to put back CRD %s", reference->key, crd);
        return reason_give(REASON_DEPENDENCY_NOT_READY, err);
    }
    /* A CRD that the provider only shares with another tool has no label. */
    const Peer *provider = release_cache_find(&home->shared->releases, reference->key);
    const PeerCrd *shipped = peer_ships(provider, crd);
    const char *label = crd_ownership(live).version;
    AUTO(char) installed =
        *label || !shipped ? crd_label_version(label) : text_copy(shipped->bundle_version);
    CrdWindow window = window_of(home->spec, reference);
    if (!*installed || admits(reporter, provider, &window, version, installed, err))
        return true;
    error_set(err,
              "CRD %s: %s. Waiting for ChartRelease %s to provide a version that fits; "
              "spec.crds.window and "
              "spec.crds.from[].version say which do",
              crd, err->message, reference->key);
    return reason_give(REASON_OUTSIDE_VERSION_WINDOW, err);
}

static bool check_all_provided(const Home *home, const Cluster *cluster, Reporter *reporter,
                               const char *version, Error *err)
{
    VECTOR_EACH (reference, &home->spec->crds.from) {
        const Peer *provider = release_cache_find(&home->shared->releases, reference->key);
        if (provider && !peer_may_be_in(provider, cluster->id)) {
            error_set(err,
                      "spec.crds.from names ChartRelease %s, which installs into another cluster. "
                      "Name one that shares this release's cluster",
                      reference->key);
            return reason_give(REASON_DEPENDENCY_NOT_READY, err);
        }
        SCOPED(TextList) names = {0};
        list_shipped(provider, &names);
        VECTOR_EACH (name, &names)
            if (!check_provided(home, cluster, reporter, reference, *name, version, err))
                return false;
    }
    return true;
}

bool windows_check_providers(const Home *home, const Cluster *cluster, Reporter *reporter,
                             const char *version, Error *err)
{
    bool fits = windows_check_providers_exist(home, err) &&
                check_all_provided(home, cluster, reporter, version, err);
    if (fits || err->reason != REASON_PROGRESSING)
        set_wanted(reporter, fits ? NULL : version);
    return fits;
}

/* A user that waits for newer CRDs does not hold them back on their way to it. Where both releases
 * step, the CRDs go no further than the user's next step, so that the two take turns. */
static bool is_awaited(const Reporter *reporter, const Peer *user, const CrdWindow *window,
                       const char *to)
{
    const char *wanted = user->wanted_version;
    if (!*wanted)
        return false;
    if (reporter->spec->steps && user->spec->steps)
        return !route_leaves_minor(wanted, to) && admits(reporter, user, window, wanted, to, NULL);
    VECTOR_EACH (step, &reporter->status.route.next)
        if (admits(reporter, user, window, wanted, *step, NULL))
            return true;
    return admits(reporter, user, window, wanted, to, NULL);
}

/* Whether moving the CRD from one version to the other takes it out of the peer's window. */
static bool would_strand(const Home *home, const Reporter *reporter, const Peer *peer,
                         const char *crd, const char *from, const char *to, Error *why)
{
    const Reference *provider = references_find(&peer->spec->crds.from, home->spec->key);
    if (!provider)
        provider = release_cache_provider(&home->shared->releases, peer, crd);
    if (!provider && !(peer->spec->crds.has_window && peer_ships(peer, crd)))
        return false;
    CrdWindow window = window_of(peer->spec, provider);
    if (is_awaited(reporter, peer, &window, to))
        return false;

    const char *running[] = {peer->deployed_version, peer->latest_version};
    for (size_t i = 0; i < LENGTH(running); i++)
        if (*running[i] && (!*from || admits(reporter, peer, &window, running[i], from, NULL)) &&
            !admits(reporter, peer, &window, running[i], to, why))
            return true;
    return false;
}

static bool check_users(const Home *home, const Cluster *cluster, Reporter *reporter,
                        const CrdStep *step, Error *err)
{
    AUTO(char) from = crd_label_version(crd_ownership(step->live).version);
    if (!step->live || !step->composed || text_equal(from, step->bundle_version))
        return true;
    SCOPED(TextList) keys = {0};
    SCOPED(TextList) causes = {0};
    RELEASE_CACHE_EACH (peer, &home->shared->releases) {
        SCOPED(Error) why = {0};
        if (!text_equal(peer->spec->key, home->spec->key) &&
            would_strand(home, reporter, peer, step->name, from, step->bundle_version, &why)) {
            text_list_add(&keys, peer->spec->key);
            text_list_add(&causes, why.message);
        }
    }
    for (size_t i = 0; i < keys.count; i++) {
        bool allowed = false;
        if (!can_block_crd_change(home, cluster, keys.items[i], step->name, &allowed, err))
            return false;
        if (!allowed)
            continue;
        AUTO(char) user = rights_describe_release(home, keys.items[i]);
        error_set(err,
                  "CRD %s cannot move to %s while %s uses it: its %s. Move that release too, or "
                  "widen its spec.crds.window",
                  step->name, step->bundle_version, user,
                  rights_may_see(home, keys.items[i]) ? causes.items[i]
                                                      : "window does not reach so far");
        return reason_give(REASON_OUTSIDE_VERSION_WINDOW, err);
    }
    return true;
}

static bool check_own_window(Reporter *reporter, const char *version, const CrdStep *step,
                             Error *err)
{
    bool from_elsewhere = step->action == CRD_KEPT_NEWER || step->action == CRD_SKIPPED ||
                          (step->action == CRD_SHARED && json_at(step->live, "spec"));
    if (!reporter->spec->crds.has_window || !from_elsewhere || !*step->bundle_version ||
        admits(reporter, NULL, &reporter->spec->crds.window, version, step->bundle_version, err))
        return true;
    set_wanted(reporter, version);
    error_set(err, "CRD %s: %s. Use a chart version that fits, or widen spec.crds.window",
              step->name, err->message);
    return reason_give(REASON_OUTSIDE_VERSION_WINDOW, err);
}

bool windows_check_plan(const Home *home, const Cluster *cluster, Reporter *reporter,
                        const char *version, const CrdPlan *plan, Error *err)
{
    VECTOR_EACH (step, &plan->steps)
        if (!check_own_window(reporter, version, step, err) ||
            !check_users(home, cluster, reporter, step, err))
            return false;
    return true;
}
