#include "pass/host.h"

#include "keelson/crd/definition.h"
#include "keelson/kube/write.h"
#include "pass/records.h"
#include "pass/report.h"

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

static void notify(void *argument, EventType type, const char *reason, const char *message)
{
    Reconcile *r = argument;
    report_event(&r->reporter, type, reason, "%s", message);
}

static void list_crds(void *argument, TextList *names)
{
    const Reconcile *r = argument;
    crd_index_names(&r->cluster->crds, NULL, names);
}

static bool had_hook(void *argument, const Json *object, bool *had, Error *err)
{
    Reconcile *r = argument;
    return records_had_hook(&r->ledger, object, had, err);
}

static bool has_deployed(void *argument, const char *ref, bool *has, Error *err)
{
    Reconcile *r = argument;
    return records_have_deployed(&r->ledger, ref, has, err);
}

/* It tells no more than the OpenAPI document, which any user may read, but which lags. */
static bool read_schema(void *argument, const char *crd, const Json *object, Json **schema,
                        Error *err)
{
    const Reconcile *r = argument;
    AUTO(char) path = crd_path(crd);
    AUTO(Json) definition = NULL;
    if (!kube_find(r->cluster->kube, path, 0, &definition, err))
        return false;
    *schema = json_copy(crd_schema(definition, crd_version_name_of(object)));
    return true;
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

static const ReleaseHost host = {
    .pause = pause_release,
    .wake = wake,
    .notify = notify,
    .list_crds = list_crds,
    .had_hook = had_hook,
    .has_deployed = has_deployed,
    .read_schema = read_schema,
};

void host_attach(Reconcile *r)
{
    r->target.host = &host;
    r->target.argument = r;
    kube_on_warning(r->target.kube, hear_warning, r);
    worker_attach(&r->worker, r->target.kube);
    worker_attach(&r->worker, r->home.kube);
    worker_attach(&r->worker, r->home.own_kube);
}
