#include "host.h"

#include "keelson/kube/write.h"
#include "records.h"
#include "report.h"

enum {
    WARNING_LIMIT = 50
};

static bool pause_release(void *argument, const char *awaited, Milliseconds duration, Error *err)
{
    Reconcile *r = argument;
    return report_progress(&r->reporter, err, "Waiting for %s", awaited) &&
           worker_pause(&r->worker, duration, err);
}

static void wake(void *argument)
{
    const Reconcile *r = argument;
    worker_wake(&r->worker);
}

static void stall(void *argument)
{
    const Reconcile *r = argument;
    worker_stall(&r->worker);
}

static void come_back(void *argument)
{
    const Reconcile *r = argument;
    worker_return(&r->worker);
}

static void notify(void *argument, EventType type, const char *reason, const char *message)
{
    Reconcile *r = argument;
    report_event(&r->reporter, type, reason, "%s", message);
}

static bool had_hook(void *argument, const char *kind, const char *name, bool *had, Error *err)
{
    Reconcile *r = argument;
    return records_had_hook(&r->ledger, kind, name, had, err);
}

static bool has_deployed(void *argument, const char *key, bool *has, Error *err)
{
    Reconcile *r = argument;
    return records_have_deployed(&r->ledger, key, has, err);
}

static void hear_warning(void *argument, const char *subject, const char *warning)
{
    Reconcile *r = argument;
    AUTO(char) message = text_format("%s: %s", subject, warning);
    if (r->reporter.warnings.count == WARNING_LIMIT ||
        text_list_has(&r->reporter.warnings, message))
        return;
    text_list_add(&r->reporter.warnings, message);
    report_event(&r->reporter, EVENT_WARNING, "APIWarning", "%s%s", message,
                 r->reporter.warnings.count == WARNING_LIMIT ? ". Further warnings are left out"
                                                             : "");
}

static const TargetHost host = {
    .pause = pause_release,
    .wake = wake,
    .stall = stall,
    .come_back = come_back,
    .notify = notify,
    .had_hook = had_hook,
    .has_deployed = has_deployed,
};

void host_attach(Reconcile *r)
{
    r->target.host = &host;
    r->target.argument = r;
    kube_on_warning(r->target.kube, hear_warning, r);
    kube_hide_in_log(r->target.kube, &r->reporter.secrets);
    worker_attach(&r->worker, r->target.kube, r->spec->kubeconfig != NULL);
    worker_attach(&r->worker, r->home.kube, false);
    worker_attach(&r->worker, r->home.own_kube, false);
}
