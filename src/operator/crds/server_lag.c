#include "crds/server_lag.h"

#include "keelson/kube/list.h"
#include "pass/report.h"

#define USUAL_LAG MINUTES(1)
#define SERVER_LEASES                                      \
    "/apis/coordination.k8s.io/v1/namespaces/kube-system/" \
    "leases?labelSelector=apiserver.kubernetes.io%2Fidentity%3Dkube-apiserver"
#define SERVER_ENDPOINTS "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes"

enum {
    /* A server renews its Lease every ten seconds, and leaves it behind for an hour. */
    STALE_LEASE_SECONDS = 120
};

/* Leases are compared with each other, since Keelson's clock may differ from theirs. */
static size_t count_live_leases(const Json *leases)
{
    time_t newest = 0;
    JSON_EACH (lease, leases) {
        time_t renewed = clock_parse_timestamp(json_text(lease, "spec", "renewTime"));
        newest = renewed > newest ? renewed : newest;
    }
    size_t count = 0;
    JSON_EACH (lease, leases)
        count += newest - clock_parse_timestamp(json_text(lease, "spec", "renewTime")) <=
                 STALE_LEASE_SECONDS;
    return count;
}

/* What Keelson may not read is no sign, but a failure to read it must not pass for none. */
static bool is_no_sign(Error *failure, Error *err)
{
    return !failure->message || failure->kind == ERROR_FORBIDDEN ||
           failure->kind == ERROR_NOT_FOUND || error_move(err, failure);
}

bool crds_server_lag(const Home *home, const Cluster *cluster, Milliseconds *lag, Error *err)
{
    if (home->shared->server_lag) {
        *lag = *home->shared->server_lag;
        return true;
    }
    SCOPED(Error) of_leases = {0};
    SCOPED(Error) of_endpoints = {0};
    AUTO(Json) leases = kube_list_all(cluster->kube, SERVER_LEASES, 0, &of_leases);
    AUTO(Json) slice = kube_get(cluster->kube, SERVER_ENDPOINTS, 0, &of_endpoints);
    if (!is_no_sign(&of_leases, err) || !is_no_sign(&of_endpoints, err))
        return error_wrap(err, "counting the API servers");
    bool are_several = count_live_leases(leases) > 1 || json_count(json_at(slice, "endpoints")) > 1;
    *lag = are_several ? USUAL_LAG : 0;
    return true;
}

bool crds_await_other_servers(Reporter *reporter, Worker *worker, Milliseconds lag, const char *crd,
                              Error *err)
{
    if (!lag)
        return true;
    if (!report_progress(reporter, err,
                         "Waiting %gs for every API server to see the change to CRD %s",
                         (double)lag / SECONDS(1), crd))
        return false;
    worker_stall(worker);
    bool waited = task_sleep(lag, err);
    worker_return(worker);
    return waited;
}
