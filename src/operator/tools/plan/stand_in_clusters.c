#include "stand_in_clusters.h"

#include "keelson/kube/files.h"

/* The version has been accepted for the home cluster. */
static Cluster *find_or_add(const Spec *spec, void *argument)
{
    StandInClusters *clusters = argument;
    if (!spec->kubeconfig)
        return clusters->home;
    AUTO(char) secret = text_format("%s/%s", spec->namespace, spec->kubeconfig);
    VECTOR_EACH (other, &clusters->others)
        if (text_equal((*other)->secret, secret))
            return &(*other)->cluster;
    Kube *kube = kube_open_files(clusters->request->kube_version, &clusters->request->apis, NULL);
    files_serve_any_version(kube, clusters->serves_any_version);
    OtherCluster *other = NEW(OtherCluster);
    *other = (OtherCluster){.cluster = cluster_make(kube), .secret = text_copy(secret)};
    other->cluster.id = other->secret;
    VECTOR_PUSH(&clusters->others, other);
    return &other->cluster;
}

void stand_in_clusters_begin(StandInClusters *clusters, Planner *planner)
{
    *clusters = (StandInClusters){.request = planner->request, .home = &planner->shared.home};
    planner->shared.fleet.stand_in = find_or_add;
    planner->shared.fleet.argument = clusters;
}

void stand_in_clusters_serve_any_version(StandInClusters *clusters, bool any)
{
    clusters->serves_any_version = any;
    files_serve_any_version(clusters->home->kube, any);
    VECTOR_EACH (other, &clusters->others)
        files_serve_any_version((*other)->cluster.kube, any);
}

void stand_in_clusters_clear(StandInClusters *clusters)
{
    VECTOR_EACH (other, &clusters->others) {
        cluster_clear(&(*other)->cluster);
        kube_free((*other)->cluster.kube);
        free((*other)->secret);
        free(*other);
    }
    free(clusters->others.items);
}
