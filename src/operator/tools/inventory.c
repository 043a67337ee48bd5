#include "keelson/base/text_set.h"
#include "keelson/crd/ownership_labels.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/list.h"
#include "keelson/operator/tools.h"
#include "state/operator.h"

/* NULL if they cannot be listed. */
static Json *count_objects(Kube *kube, const char *crd)
{
    SCOPED(KubeResource) resource = {0};
    if (!discovery_find_crd(kube, crd, &resource, NULL))
        return NULL;
    AUTO(char) path = kube_path(resource.api_version, resource.plural, NULL, NULL);
    SCOPED(KubeList) list = {.kube = kube, .path = path, .flags = KUBE_METADATA};
    int64_t count = 0;
    while (kube_list_next(&list))
        count++;
    return kube_list_finish(&list, NULL) ? json_number(count) : NULL;
}

static Json *describe(const Operator *shared, const Cluster *cluster, const Json *crd)
{
    AUTO(Json) users = json_array();
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (text_equal(peer->cluster, cluster->id) &&
            release_cache_uses(&shared->releases, peer, crd_name(crd)))
            json_append(users, json_string(peer->spec->key));
    CrdOwnership ownership = crd_ownership(crd);
    if (!*ownership.chart && !json_count(users))
        return NULL;
    AUTO(char) owner = *ownership.owner_name
                           ? text_format("%s/%s", ownership.owner_namespace, ownership.owner_name)
                           : NULL;
    AUTO(char) version = crd_label_version(ownership.version);
    AUTO(Json) objects = count_objects(cluster->kube, crd_name(crd));
    return json_build(
        "{'name': %s, 'owner': %s, 'chart': %s, 'bundleVersion': %s, 'users': %j, 'objects': %j}",
        crd_name(crd), owner, ownership.chart, version, users, objects);
}

/* `server` is NULL at home. */
static bool add_rows(const Operator *shared, const Cluster *cluster, const char *server, Json *rows,
                     Error *err)
{
    if (!discovery_refresh(cluster->kube, err))
        return false;
    AUTO(char) path = crd_path(NULL);
    SCOPED(KubeList) list = {.kube = cluster->kube, .path = path, .flags = KUBE_METADATA};
    for (Json *crd; (crd = kube_list_next(&list));) {
        Json *row = describe(shared, cluster, crd);
        if (row && server)
            json_set_text(row, "cluster", server);
        json_append(rows, row);
    }
    return kube_list_finish(&list, err);
}

static bool add_rows_abroad(const Operator *shared, const Peer *peer, Json *rows, Error *err)
{
    ReleasePlace place = {
        .kube = shared->home.kube, .namespace = peer->spec->namespace, .name = peer->spec->name};
    AUTO(Visit) visit = visit_begin(&place, err);
    Cluster cluster = {.kube = place.kube, .id = peer->cluster};
    return visit && (!place.server || add_rows(shared, &cluster, place.server, rows, err));
}

Json *inventory_list_crds(Kube *kube, TextList *unreached, Error *err)
{
    SCOPED(Operator) shared = operator_make(kube);
    AUTO(Json) rows = json_array();
    if (!operator_fill(&shared, err) || !add_rows(&shared, &shared.home, NULL, rows, err))
        return NULL;
    SCOPED(TextSet) visited = {0};
    text_set_add(&visited, HOME_CLUSTER);
    RELEASE_CACHE_EACH (peer, &shared.releases) {
        SCOPED(Error) failure = {0};
        if (peer->cluster && peer->crds.count && text_set_add(&visited, peer->cluster) &&
            !add_rows_abroad(&shared, peer, rows, &failure))
            VECTOR_PUSH(unreached, text_format("the cluster of %s is left out: %s", peer->spec->key,
                                               failure.message));
    }
    return TAKE(rows);
}
