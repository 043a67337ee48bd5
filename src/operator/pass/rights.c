#include "rights.h"

#include <string.h>

#include "keelson/crd/ownership_labels.h"
#include "state/release_watches.h"

/* Such a release needs no right of its own for a say in this one. */
static bool is_equal_or_admin(const Home *home, const Peer *peer)
{
    AUTO(Kube) identity = operator_identity(home->shared, peer->spec);
    return text_equal(peer->spec->namespace, home->spec->namespace) ||
           !kube_is_impersonating(identity);
}

static bool has_right_at_home(const Home *home, const Peer *peer, const KubeAccess *access,
                              bool *allowed, Error *err)
{
    AUTO(Kube) identity = operator_identity(home->shared, peer->spec);
    return kube_may(identity, access, allowed, err);
}

/* Only its own kubeconfig can ask. Where that is not at hand, the CRD is left as it is. */
static bool has_right_abroad(const Home *home, const Peer *peer, const KubeAccess *access,
                             bool *allowed, Error *err)
{
    const Job *job = queue_find(&home->shared->queue, peer->spec->key);
    AUTO(Remote) remote = remote_hold(release_watches_remote(job));
    if (!remote || remote->outage.message)
        return true;
    AUTO(Kube) identity = operator_identity_abroad(&remote->cluster, peer->spec);
    return kube_may(identity, access, allowed, err);
}

bool can_control_release(const Home *home, const char *key, bool *allowed, Error *err)
{
    KubeAccess access = {"update", RELEASE_GROUP, RELEASE_PLURAL, home->spec->namespace,
                         home->spec->name};
    const Peer *peer = release_cache_find(&home->shared->releases, key);
    *allowed = peer != NULL;
    return !peer || is_equal_or_admin(home, peer) ||
           has_right_at_home(home, peer, &access, allowed, err);
}

bool can_block_crd_change(const Home *home, const Cluster *cluster, const char *key,
                          const char *crd, bool *allowed, Error *err)
{
    KubeAccess access = {"update", CRD_GROUP, CRD_PLURAL, "", crd};
    const Peer *peer = release_cache_find(&home->shared->releases, key);
    *allowed = peer && text_equal(peer->cluster, cluster->id);
    if (!*allowed || is_equal_or_admin(home, peer))
        return true;
    return (peer->spec->kubeconfig ? has_right_abroad : has_right_at_home)(home, peer, &access,
                                                                           allowed, err);
}

static char *namespace_of(const char *key)
{
    return text_format("%.*s", (int)strcspn(key, "/"), key);
}

static bool may_get(const Home *home, const char *key, bool *allowed, Error *err)
{
    AUTO(char) namespace = namespace_of(key);
    const char *name = key + strlen(namespace) + 1;
    *allowed = !kube_is_impersonating(home->kube) || text_equal(namespace, home->spec->namespace);
    return *allowed ||
           kube_may(home->kube,
                    &(KubeAccess){"get", RELEASE_GROUP, RELEASE_PLURAL, namespace, name}, allowed,
                    err);
}

bool rights_may_see(const Home *home, const char *key)
{
    bool allowed = false;
    return may_get(home, key, &allowed, NULL) && allowed;
}

char *rights_describe_release(const Home *home, const char *key)
{
    return rights_may_see(home, key) ? text_format("ChartRelease %s", key)
                                     : text_copy("a ChartRelease of another namespace");
}

bool rights_check_references(const Home *home, const References *references, const char *field,
                             Error *err)
{
    if (!kube_is_impersonating(home->kube))
        return true;
    VECTOR_EACH (reference, references) {
        AUTO(char) namespace = namespace_of(reference->key);
        bool allowed = namespaces_include(home->shared->shared_namespaces, namespace);
        if (!allowed && !may_get(home, reference->key, &allowed, err))
            return false;
        if (allowed)
            continue;
        error_set_kind(err, ERROR_FORBIDDEN,
                       "%s names ChartRelease %s, which service account %s may not get. Grant it "
                       "that, or have an admin add %s to --shared-namespaces",
                       field, reference->key, spec_account(home->spec), namespace);
        return reason_give(REASON_FORBIDDEN, err);
    }
    return true;
}

bool rights_read_provided_crd(const Cluster *cluster, const Target *target, const char *crd,
                              Json **live, Error *err)
{
    AUTO(char) path = crd_path(crd);
    SCOPED(Error) failure = {0};
    if (kube_find(target->kube, path, KUBE_METADATA, live, &failure))
        return true;
    if (failure.kind != ERROR_FORBIDDEN)
        return error_move(err, &failure);
    AUTO(Json) whole = NULL;
    if (!kube_find(cluster->kube, path, KUBE_METADATA, &whole, err))
        return false;
    *live = whole ? json_build("{'metadata': {'name': %s, 'labels': {%s: %s}}}", crd,
                               LABEL_BUNDLE_VERSION, crd_ownership(whole).version)
                  : NULL;
    return true;
}
