#include "context.h"

#include "host.h"
#include "pass/finalizer.h"
#include "state/release_watches.h"

static Target make_target(Reconcile *r)
{
    Operator *shared = r->home.shared;
    const Spec *spec = r->spec;
    return (Target){
        .cluster = spec->kubeconfig ? NULL : &shared->home,
        .kube = spec->kubeconfig ? operator_identity_abroad(shared, NULL, spec)
                                 : operator_identity(shared, spec),
        .release = {.name = spec->release_name,
                    .namespace = spec->target_namespace,
                    .storage_namespace = spec->storage_namespace},
        .budget = &r->budget,
        .timeout = spec->timeout,
        .health_checks = json_at(r->home.resource, "spec", "healthChecks"),
        .needs_updates = &r->needs_updates,
        .snapshots = &r->snapshots,
    };
}

/* The ChartRelease's namespace need not exist in another cluster, and its name is not unique there.
 */
static SnapshotSeries snapshots_of(const Spec *spec)
{
    if (spec->kubeconfig)
        return (SnapshotSeries){.namespace = spec->storage_namespace, .name = spec->release_name};
    return (SnapshotSeries){.namespace = spec->namespace, .name = spec->name};
}

Reconcile *reconcile_new(Operator *shared, Job *job, const Turns *turns, const ReportSink *sink,
                         Json *resource)
{
    Reconcile *r = NEW(Reconcile);
    Spec *spec = spec_read(resource);
    *r = (Reconcile){
        .spec = spec,
        .home = home_make(shared, resource, spec),
        .worker = {.job = job, .turns = turns, .timeout = spec->timeout},
        .budget = {shared->large_share, job->large, worker_claim_large_slot, &r->worker},
        .snapshots = snapshots_of(spec),
    };
    r->target = make_target(r);
    if (job->queue && !spec->kubeconfig)
        release_watches_move(job, &shared->home, NULL);
    r->reporter = reporter_make(&r->home, sink);
    r->ledger = (Ledger){
        .spec = spec,
        .target = &r->target,
        .keys = &shared->signing_keys,
        .history = &r->reporter.status.history,
        .reporter = &r->reporter,
        .came_bare = finalizer_is_on(&r->home) && !r->reporter.status.conditions.count,
    };
    host_attach(r);
    return r;
}

void reconcile_enter(Reconcile *r, Phase phase)
{
    metrics_enter_phase(&r->home.shared->metrics, &r->timer, phase);
}

bool reconcile_fail_write(Reconcile *r, Error *err)
{
    return worker_fail(
        &r->worker,
        err->kind == ERROR_CONFLICT ? REASON_PROGRESSING : ledger_failure_reason(&r->ledger), err);
}

void reconcile_free(Reconcile *r)
{
    if (!r)
        return;
    reconcile_enter(r, r->timer.phase);
    reconcile_unlock(r);
    ledger_clear(&r->ledger);
    reporter_clear(&r->reporter);
    kube_free(r->target.kube);
    remote_release(r->remote);
    home_clear(&r->home);
    spec_free(r->spec);
    free(r);
}

bool reconcile_lock(Reconcile *r, const TextList *crds, Error *err)
{
    Locks *locks = &r->home.shared->locks;
    SCOPED(TextList) names = {0};
    VECTOR_EACH (crd, crds)
        VECTOR_PUSH(&names, text_format("%s/%s", r->target.cluster->id, *crd));
    if (!locks_try(locks, &names)) {
        worker_stall(&r->worker);
        bool taken = locks_take(locks, &names, err);
        worker_return(&r->worker);
        if (!taken)
            return false;
    }
    VECTOR_EACH (name, &names)
        text_list_add(&r->locked, *name);
    return true;
}

void reconcile_unlock(Reconcile *r)
{
    if (r->locked.count)
        locks_give_back(&r->home.shared->locks, &r->locked);
    text_list_clear(&r->locked);
}

void reconcile_list_own_crds(const Cluster *cluster, const Reporter *reporter, TextList *names)
{
    crd_index_names(&cluster->crds, reporter->spec->key, names);
    VECTOR_EACH (item, &reporter->status.crds.items)
        if (text_equal(item->owner, reporter->spec->key))
            text_list_add_once(names, item->name);
}
