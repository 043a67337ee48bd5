#include "pass/context.h"

#include "keelson/base/log.h"
#include "keelson/kube/discovery.h"
#include "pass/host.h"
#include "pass/redact.h"

enum {
    /* One long pass between two mishaps does not make them one lasting error. */
    PATIENT_PASSES = 2,
};

#define DISCOVERY_AGE SECONDS(2)

/* A plan has no job, and nobody to take turns with. */
static bool claim_large_slot(void *job, Error *err)
{
    return !job || job_grow(job, err);
}

Reconcile *reconcile_new(Operator *shared, Job *job, Json *resource)
{
    Reconcile *r = NEW(Reconcile);
    Spec *spec = spec_read(resource);
    Json *status = json_detach(resource, "status");
    Cluster *cluster = &shared->home;
    *r = (Reconcile){
        .shared = shared,
        .job = job,
        .resource = resource,
        .spec = spec,
        .cluster = cluster,
        .kube = operator_identity(shared, cluster, spec),
        .home_kube = operator_identity(shared, &shared->home, spec),
        .own_kube = kube_as(shared->home.kube, NULL, NULL),
        .budget = {shared->large_share, job && job->large, claim_large_slot, job},
        .snapshots = {.namespace = spec->namespace, .name = spec->name},
        .status = status_read(status),
        .saved = {.status = status_read(status),
                  .json = status,
                  .resource_version =
                      text_copy(json_text(resource, "metadata", "resourceVersion"))},
        .outcome = {.come_back = NEVER},
    };
    r->release = (Release){
        .kube = r->kube,
        .budget = job ? &r->budget : NULL,
        .name = spec->release_name,
        .namespace = spec->target_namespace,
        .storage_namespace = spec->storage_namespace,
        .timeout = spec->timeout,
        .take_ownership = spec->take_ownership,
        .retain = spec->retain,
        .skipped_hooks = &spec->skipped_hooks,
        .ignored = &spec->ignored,
        .health_checks = json_at(resource, "spec", "healthChecks"),
        .recreation = &r->recreation,
        .needs_updates = &r->needs_updates,
        .snapshots = &r->snapshots,
        .watches = &cluster->watches,
    };
    host_attach(r);
    return r;
}

bool reconcile_is_preview(const Reconcile *r)
{
    return !r->job;
}

int reconcile_generation(const Reconcile *r)
{
    return (int)json_integer(r->resource, "metadata", "generation");
}

void reconcile_come_back(Reconcile *r, Milliseconds delay)
{
    if (delay < r->outcome.come_back)
        r->outcome.come_back = delay;
}

void reconcile_enter(Reconcile *r, Phase phase)
{
    metrics_enter_phase(&r->shared->metrics, &r->timer, phase);
}

void reconcile_free(Reconcile *r)
{
    if (!r)
        return;
    reconcile_enter(r, r->timer.phase);
    reconcile_unlock(r);
    json_free(r->resource);
    spec_free(r->spec);
    kube_free(r->kube);
    kube_free(r->home_kube);
    kube_free(r->own_kube);
    free(r->tried);
    recreation_clear(&r->recreation);
    record_heads_clear(&r->records);
    text_set_clear(&r->deployed_refs);
    text_list_clear(&r->warnings);
    status_clear(&r->status);
    status_clear(&r->saved.status);
    json_free(r->saved.json);
    free(r->saved.resource_version);
    text_list_clear(&r->secrets);
    free(r);
}

bool reconcile_is_overdue(Reconcile *r)
{
    Job *job = r->job;
    if (reconcile_is_preview(r))
        return false;
    if (!job->failing_since)
        job->failing_since = clock_now();
    r->outcome.should_pass = true;
    return job->failures >= PATIENT_PASSES && clock_now() - job->failing_since >= r->spec->timeout;
}

bool reconcile_fail(Reconcile *r, Reason reason, const Error *err)
{
    bool can_expire = reason == REASON_INSTALL_FAILED || reason == REASON_UPGRADE_FAILED ||
                      reason == REASON_TEST_FAILED;
    bool passing = err->kind == ERROR_CANCELLED ||
                   (err->kind == ERROR_UNAVAILABLE && !(can_expire && reconcile_is_overdue(r)));
    r->outcome.reason = err->kind == ERROR_FORBIDDEN ? REASON_FORBIDDEN
                        : passing                    ? REASON_PROGRESSING
                                                     : reason;
    return false;
}

Reason reconcile_failure_reason(const Reconcile *r)
{
    return record_heads_deployed(&r->records) ? REASON_UPGRADE_FAILED : REASON_INSTALL_FAILED;
}

void reconcile_event(Reconcile *r, EventType type, const char *reason, const char *format, ...)
{
    if (reconcile_is_preview(r))
        return;
    SCOPED(Buffer) text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    AUTO(char) message = redact(&r->secrets, buffer_text(&text));
    log_at(type == EVENT_WARNING ? LOG_WARNING : LOG_INFO, reason, "release", r->spec->key,
           "detail", message);
    event_record(r->own_kube, r->resource, type, reason, message);
}

bool reconcile_lock(Reconcile *r, const TextList *crds, Error *err)
{
    Locks *locks = &r->cluster->locks;
    if (!locks_try(locks, crds)) {
        job_stall(r->job);
        bool taken = locks_take(locks, crds, err);
        job_return(r->job);
        if (!taken)
            return false;
    }
    VECTOR_EACH (crd, crds)
        text_list_add(&r->locked, *crd);
    return true;
}

void reconcile_unlock(Reconcile *r)
{
    if (r->locked.count)
        locks_give_back(&r->cluster->locks, &r->locked);
    text_list_clear(&r->locked);
}

void reconcile_list_own_crds(const Reconcile *r, TextList *names)
{
    crd_index_names(&r->cluster->crds, r->spec->key, names);
    VECTOR_EACH (item, &r->status.crds.items)
        if (text_equal(item->owner, r->spec->key))
            text_list_add_once(names, item->name);
}

bool reconcile_discover(Reconcile *r, Kube *kube, Error *err)
{
    Milliseconds refreshed = discovery_refreshed(kube);
    return (r->job && refreshed > r->job->asked && refreshed > clock_now() - DISCOVERY_AGE) ||
           discovery_refresh(kube, err);
}

char *reconcile_path(const Reconcile *r)
{
    return kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, r->spec->namespace, r->spec->name);
}
