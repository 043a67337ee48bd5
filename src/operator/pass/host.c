#include "pass/host.h"

#include "keelson/crd/definition.h"
#include "pass/records.h"
#include "pass/report.h"

enum {
    WARNING_LIMIT = 50
};

static bool pause_release(void *argument, const char *awaited, Milliseconds duration, Error *err)
{
    Reconcile *r = argument;
    return report_progress(r, err, "Waiting for %s", awaited) && job_pause(r->job, duration, err);
}

static void wake(void *argument)
{
    const Reconcile *r = argument;
    job_wake(r->job);
}

static void hear_request(void *argument, bool writes, bool begins)
{
    (begins ? job_begin_request : job_end_request)(argument, writes);
}

static void notify(void *argument, EventType type, const char *reason, const char *message)
{
    reconcile_event(argument, type, reason, "%s", message);
}

static void list_crds(void *argument, TextList *names)
{
    const Reconcile *r = argument;
    crd_index_names(&r->cluster->crds, NULL, names);
}

static bool had_hook(void *argument, const Json *object, bool *had, Error *err)
{
    return records_had_hook(argument, object, had, err);
}

static bool has_deployed(void *argument, const char *ref, bool *has, Error *err)
{
    return records_have_deployed(argument, ref, has, err);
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
    if (r->warnings.count == WARNING_LIMIT || text_list_has(&r->warnings, message))
        return;
    text_list_add(&r->warnings, message);
    reconcile_event(r, EVENT_WARNING, "APIWarning", "%s%s", message,
                    r->warnings.count == WARNING_LIMIT ? ". Further warnings are left out" : "");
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
    r->release.host = &host;
    r->release.argument = r;
    kube_on_warning(r->kube, hear_warning, r);
    if (reconcile_is_preview(r))
        return;
    kube_on_request(r->kube, hear_request, r->job);
    kube_on_request(r->home_kube, hear_request, r->job);
    kube_on_request(r->own_kube, hear_request, r->job);
}
