#include "reconcile/context.h"

#include "keelson/base/log.h"
#include "keelson/kube/discovery.h"
#include "reconcile/redact.h"
#include "reconcile/status.h"

#define DISCOVERY_AGE SECONDS(2)

static bool pause_release(void *argument, const char *awaited, Milliseconds duration, Error *err)
{
    Reconcile *r = argument;
    return status_progress(r, err, "Waiting for %s", awaited) && job_pause(r->job, duration, err);
}

static void warn(void *argument, const char *reason, const char *message)
{
    reconcile_event(argument, EVENT_WARNING, reason, "%s", message);
}

static bool claim_place(void *argument, Error *err)
{
    Reconcile *r = argument;
    r->postponed = !job_grow(r->job, err);
    return !r->postponed;
}

Reconcile *reconcile_new(Operator *shared, Job *job, Json *resource)
{
    Reconcile *r = NEW(Reconcile);
    Spec *spec = spec_read(resource);
    *r = (Reconcile){
        shared, job, resource, spec, operator_identity(shared, spec), .come_back = NEVER};
    r->allowance = (Allowance){shared->large_share, job && job->large, claim_place, r};
    r->release = (Release){r->kube,
                           job ? &r->allowance : NULL,
                           spec->release_name,
                           spec->target_namespace,
                           spec->timeout,
                           spec->take_ownership,
                           &spec->skipped_hooks,
                           &spec->ignored,
                           pause_release,
                           warn,
                           r};
    r->resource_version = text_copy(json_text(resource, "metadata", "resourceVersion"));
    r->saved_status = json_detach(resource, "status");
    r->status = r->saved_status ? json_copy(r->saved_status) : json_object();
    return r;
}

void reconcile_enter(Reconcile *r, Phase phase)
{
    Milliseconds now = clock_now();
    if (r->phase_began)
        histogram_add(&r->shared->tally.phases[r->phase], now - r->phase_began);
    r->phase = phase;
    r->phase_began = now;
}

void reconcile_free(Reconcile *r)
{
    if (!r)
        return;
    reconcile_enter(r, r->phase);
    reconcile_unlock(r);
    json_free(r->resource);
    spec_free(r->spec);
    kube_free(r->kube);
    record_heads_clear(&r->records);
    json_free(r->status);
    json_free(r->saved_status);
    free(r->resource_version);
    text_list_clear(&r->secrets);
    text_list_clear(&r->unmigrated);
    free(r);
}

bool reconcile_fail(Reconcile *r, Reason reason, const Error *err)
{
    bool passing = err->kind == ERROR_UNAVAILABLE || err->kind == ERROR_CANCELLED;
    r->reason = err->kind == ERROR_FORBIDDEN ? REASON_FORBIDDEN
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
    if (!r->job)
        return;
    SCOPED(Buffer) text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    AUTO(char) message = redact(&r->secrets, buffer_text(&text));
    log_at(type == EVENT_WARNING ? LOG_WARNING : LOG_INFO, reason, "release", r->spec->key,
           "detail", message);
    event_record(r->shared->kube, r->resource, type, reason, message);
}

bool reconcile_lock(Reconcile *r, const TextList *crds, Error *err)
{
    Locks *locks = &r->shared->locks;
    if (!locks_try(locks, crds)) {
        job_step_aside(r->job);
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
        locks_give_back(&r->shared->locks, &r->locked);
    text_list_clear(&r->locked);
}

bool reconcile_discover(Reconcile *r, Error *err)
{
    Milliseconds refreshed = discovery_refreshed(r->kube);
    return (r->job && refreshed > r->job->asked && refreshed > clock_now() - DISCOVERY_AGE) ||
           discovery_refresh(r->kube, err);
}

char *reconcile_path(const Reconcile *r)
{
    return kube_path(RELEASE_API_VERSION, RELEASE_PLURAL, r->spec->namespace, r->spec->name);
}
