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

static Json *describe(const Operator *shared, const Json *crd)
{
    AUTO(Json) users = json_array();
    RELEASE_CACHE_EACH (peer, &shared->releases)
        if (release_cache_uses(&shared->releases, peer, crd_name(crd)))
            json_append(users, json_string(peer->spec->key));
    CrdOwnership ownership = crd_ownership(crd);
    if (!*ownership.chart && !json_count(users))
        return NULL;

    AUTO(char) owner = *ownership.owner_name
                           ? text_format("%s/%s", ownership.owner_namespace, ownership.owner_name)
                           : NULL;
    AUTO(char) version = crd_label_version(ownership.version);
    AUTO(Json) objects = count_objects(shared->home.kube, crd_name(crd));
    return json_build(
        "{'name': %s, 'owner': %s, 'chart': %s, 'bundleVersion': %s, 'users': %j, 'objects': %j}",
        crd_name(crd), owner, ownership.chart, version, users, objects);
}

Json *inventory_list_crds(Kube *kube, Error *err)
{
    SCOPED(Operator) shared = {.home = cluster_make(kube)};
    if (!operator_fill(&shared, err) || !discovery_refresh(kube, err))
        return NULL;
    AUTO(char) path = crd_path(NULL);
    SCOPED(KubeList) list = {.kube = kube, .path = path, .flags = KUBE_METADATA};
    AUTO(Json) rows = json_array();
    for (Json *crd; (crd = kube_list_next(&list));)
        json_append(rows, describe(&shared, crd));
    return kube_list_finish(&list, err) ? TAKE(rows) : NULL;
}
