#include "keelson/cluster/cluster.h"

#include "keelson/kube/list.h"

Cluster cluster_make(Kube *kube)
{
    return (Cluster){.kube = kube, .watches = {.kube = kube}, .id = HOME_CLUSTER};
}

bool cluster_is_abroad(const Cluster *cluster)
{
    return !text_equal(cluster->id, HOME_CLUSTER);
}

bool cluster_list_crds(Cluster *cluster, Error *err)
{
    AUTO(char) path = crd_path(NULL);
    SCOPED(KubeList) crds = {.kube = cluster->kube, .path = path, .flags = KUBE_METADATA};
    for (Json *item; (item = kube_list_next(&crds));)
        crd_index_put(&cluster->crds, item);
    return kube_list_finish(&crds, err) || error_wrap(err, "listing the CRDs");
}

void cluster_clear(Cluster *cluster)
{
    crd_index_clear(&cluster->crds);
    shared_watches_clear(&cluster->watches);
}
