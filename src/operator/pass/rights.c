#include "pass/rights.h"

#include <string.h>

#include "keelson/crd/ownership_labels.h"

static bool has_right(Reconcile *r, const Cluster *cluster, const char *key,
                      const KubeAccess *access, bool *allowed, Error *err)
{
    const Peer *peer = release_cache_find(&r->shared->releases, key);
    AUTO(Kube) identity = peer ? operator_identity(r->shared, cluster, peer->spec) : NULL;
    *allowed = peer != NULL;
    if (!peer || text_equal(peer->spec->namespace, r->spec->namespace) ||
        !kube_is_impersonating(identity))
        return true;
    return kube_may(identity, access, allowed, err);
}

bool can_control_release(Reconcile *r, const char *key, bool *allowed, Error *err)
{
    KubeAccess access = {"update", RELEASE_GROUP, RELEASE_PLURAL, r->spec->namespace,
                         r->spec->name};
    return has_right(r, &r->shared->home, key, &access, allowed, err);
}

bool can_block_crd_change(Reconcile *r, const char *key, const char *crd, bool *allowed, Error *err)
{
    return has_right(r, r->cluster, key, &(KubeAccess){"update", CRD_GROUP, CRD_PLURAL, "", crd},
                     allowed, err);
}

static char *namespace_of(const char *key)
{
    return text_format("%.*s", (int)strcspn(key, "/"), key);
}

static bool may_get(Reconcile *r, const char *key, bool *allowed, Error *err)
{
    AUTO(char) namespace = namespace_of(key);
    const char *name = key + strlen(namespace) + 1;
    *allowed = !kube_is_impersonating(r->home_kube) || text_equal(namespace, r->spec->namespace);
    return *allowed ||
           kube_may(r->home_kube,
                    &(KubeAccess){"get", RELEASE_GROUP, RELEASE_PLURAL, namespace, name}, allowed,
                    err);
}

bool rights_may_see(Reconcile *r, const char *key)
{
    bool allowed = false;
    return may_get(r, key, &allowed, NULL) && allowed;
}

char *rights_describe_release(Reconcile *r, const char *key)
{
    return rights_may_see(r, key) ? text_format("ChartRelease %s", key)
                                  : text_copy("a ChartRelease of another namespace");
}

bool rights_check_references(Reconcile *r, const References *references, const char *field,
                             Error *err)
{
    if (!kube_is_impersonating(r->home_kube))
        return true;
    VECTOR_EACH (reference, references) {
        AUTO(char) namespace = namespace_of(reference->key);
        bool allowed = namespaces_include(r->shared->shared_namespaces, namespace);
        if (!allowed && !may_get(r, reference->key, &allowed, err))
            return false;
        if (allowed)
            continue;
        error_set_kind(err, ERROR_FORBIDDEN,
                       "%s names ChartRelease %s, which service account %s may not get. Grant it "
                       "that, or have an admin add %s to --shared-namespaces",
                       field, reference->key, spec_account(r->spec), namespace);
        return reconcile_fail(r, REASON_FORBIDDEN, err);
    }
    return true;
}

bool rights_read_provided_crd(Reconcile *r, const char *crd, Json **live, Error *err)
{
    AUTO(char) path = crd_path(crd);
    SCOPED(Error) failure = {0};
    if (kube_find(r->kube, path, KUBE_METADATA, live, &failure))
        return true;
    if (failure.kind != ERROR_FORBIDDEN)
        return error_move(err, &failure);
    AUTO(Json) whole = NULL;
    if (!kube_find(r->cluster->kube, path, KUBE_METADATA, &whole, err))
        return false;
    *live = whole ? json_build("{'metadata': {'name': %s, 'labels': {%s: %s}}}", crd,
                               LABEL_BUNDLE_VERSION, crd_ownership(whole).version)
                  : NULL;
    return true;
}
