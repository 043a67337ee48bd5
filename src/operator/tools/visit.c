/* Follows a ChartRelease to the cluster that has its objects. */
#include "keelson/kube/failure.h"
#include "keelson/operator/tools.h"
#include "pass/abroad.h"
#include "pass/report.h"

struct Visit {
    Operator shared;
    Job job; /* in no queue */
    Reconcile *r;
};

/* A caller who may not read the ChartRelease, or a cluster without any, is taken at its word. */
static bool find_release(Kube *kube, const ReleasePlace *place, Json **resource, Error *err)
{
    AUTO(char) path = kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, place->namespace, place->name);
    SCOPED(Error) failure = {0};
    return kube_find(kube, path, 0, resource, &failure) || kube_lacks_right(&failure) ||
           error_move(err, &failure);
}

Visit *visit_begin(ReleasePlace *place, Error *err)
{
    AUTO(Visit) visit = NEW(Visit);
    AUTO(Json) resource = NULL;
    visit->shared = operator_make(place->kube);
    if (!find_release(place->kube, place, &resource, err))
        return NULL;
    if (!json_at(resource, "spec", "kubeConfig"))
        return TAKE(visit);
    Reconcile *r =
        reconcile_new(&visit->shared, &visit->job, &turns_alone, &report_to_nobody, TAKE(resource));
    visit->r = r;
    r->target.budget = NULL;
    if (!abroad_connect(r, NULL, err))
        return NULL;
    *place = (ReleasePlace){.kube = r->target.kube,
                            .namespace = r->snapshots.namespace,
                            .name = r->snapshots.name,
                            .server = r->reporter.status.cluster.server};
    return TAKE(visit);
}

void visit_end(Visit *visit)
{
    if (!visit)
        return;
    reconcile_free(visit->r);
    operator_clear(&visit->shared);
    free(visit);
}
