#include "pass/report.h"

#include "keelson/loop/retry.h"
#include "pass/finalizer.h"
#include "pass/redact.h"

enum {
    MESSAGE_LIMIT = 16 << 10
};

static void put_condition(Reconcile *r, const char *type, bool holds, const char *reason,
                          const char *message)
{
    const char *value = holds ? "True" : "False";
    const Condition *saved = status_condition(&r->saved.status, type);
    bool stays = saved && text_equal(saved->status, value);
    Timestamp now = clock_timestamp();
    AUTO(char) redacted = redact(&r->secrets, message);
    status_put_condition(&r->status, (Condition){
                                         .type = text_copy(type),
                                         .status = text_copy(value),
                                         .reason = text_copy(reason),
                                         .message = text_printable(redacted, MESSAGE_LIMIT),
                                         .generation = reconcile_generation(r),
                                         .since = text_copy(stays ? saved->since : now.text),
                                     });
}

/* By the conventions of kstatus these are present only while they hold. */
static void put_abnormal(Reconcile *r, const char *type, bool holds, const char *reason,
                         const char *message)
{
    if (holds)
        put_condition(r, type, true, reason, message);
    else
        status_remove_condition(&r->status, type);
}

static bool is_news(const Reconcile *r, const char *type)
{
    return !text_equal(status_message(&r->status, type), status_message(&r->saved.status, type));
}

void report_condition(Reconcile *r, const char *type, Reason reason, const char *message)
{
    put_condition(r, type, reason == REASON_SUCCEEDED, reason_name(reason), message);
}

bool report_failure(Reconcile *r, const char *type, const Error *err)
{
    if (r->outcome.reason == REASON_PROGRESSING)
        reconcile_fail(r, REASON_PROGRESSING, err);
    report_condition(r, type, r->outcome.reason, err->message);
    return false;
}

bool report_drift(Reconcile *r, const char *objects)
{
    put_abnormal(r, CONDITION_DRIFTED, *objects, "DriftDetected", objects);
    return is_news(r, CONDITION_DRIFTED);
}

void report_source(Reconcile *r, const Error *failure)
{
    if (!failure) {
        report_condition(r, CONDITION_SOURCE_READY, REASON_SUCCEEDED, "The source has answered");
        return;
    }
    bool is_pending = failure->kind == ERROR_CONFLICT;
    const char *reason = is_pending ? reason_name(REASON_PROGRESSING) : "SourceUnavailable";
    const Condition *before = status_condition(&r->saved.status, CONDITION_SOURCE_READY);
    if (!is_pending && before && !text_equal(before->reason, reason))
        reconcile_event(r, EVENT_WARNING, reason, "%s", failure->message);
    put_condition(r, CONDITION_SOURCE_READY, false, reason, failure->message);
}

static void set_reconciling(Reconcile *r, bool holds, const char *message)
{
    put_abnormal(r, CONDITION_RECONCILING, holds, reason_name(REASON_PROGRESSING), message);
}

static void set_ready(Reconcile *r, Reason reason, const char *message)
{
    bool stalls = reason_stalls(reason) || r->outcome.out_of_retries;
    report_condition(r, CONDITION_READY, reason, message);
    put_abnormal(r, CONDITION_STALLED, stalls, reason_name(reason), message);
    set_reconciling(r, !stalls && reason != REASON_SUCCEEDED, message);
}

void report_retry(Reconcile *r, const Failures *failures)
{
    const Condition *ready = status_condition(&r->status, CONDITION_READY);
    if (!ready || !text_equal(ready->reason, reason_name(failures->reason)))
        set_ready(r, failures->reason, text_or_empty(failures->message));
    r->progress = PROGRESS_IN_RECONCILING;
}

static Json *patch_status(const Reconcile *r, const char *path, const Json *status, Error *err)
{
    AUTO(char) status_path = text_format("%s/status", path);
    AUTO(Json) patch =
        json_build("[{'op': 'replace', 'path': '/metadata/resourceVersion', 'value': %s},"
                   " {'op': 'add', 'path': '/status', 'value': %j}]",
                   r->saved.resource_version, status);
    return kube_json_patch(r->own_kube, status_path, patch, err);
}

/* The spec may have changed meanwhile, but not the status: what another leader or shard has put in
 * the history must not be written over. */
static Json *replace_status(Reconcile *r, const Json *status, Error *err)
{
    AUTO(char) path = reconcile_path(r);
    for (Retry retry = {0};;) {
        Json *saved = patch_status(r, path, status, err);
        if (saved || err->kind != ERROR_CONFLICT || !retry_allows(&retry))
            return saved;
        AUTO(Json) live = kube_get(r->own_kube, path, 0, err);
        if (!live)
            return NULL;
        if (!json_equal(json_at(live, "metadata", "uid"),
                        json_at(r->resource, "metadata", "uid")) ||
            !json_equal(json_at(live, "status"), r->saved.json)) {
            error_set(err, "it has changed since it was read");
            return NULL;
        }
        text_replace(&r->saved.resource_version, json_text(live, "metadata", "resourceVersion"));
    }
}

bool report_save(Reconcile *r, Error *err)
{
    r->status.observed_generation = reconcile_generation(r);
    AUTO(Json) status = status_to_json(&r->status);
    if (reconcile_is_preview(r) || json_equal(status, r->saved.json))
        return true;
    if (!operator_has_charge_of(r->shared, r->spec->key))
        return error_set_kind(err, ERROR_CANCELLED, "it is gone, or is another shard's");

    SCOPED(Error) failure = {0};
    bool is_active = !r->spec->suspend && !json_at(r->resource, "metadata", "deletionTimestamp");
    AUTO(Json) saved =
        !is_active || finalizer_add(r, &failure) ? replace_status(r, status, &failure) : NULL;
    /* Whatever the cause, it is not the chart's. */
    if (!saved)
        return error_set_kind(err,
                              failure.kind == ERROR_CANCELLED ? ERROR_CANCELLED : ERROR_UNAVAILABLE,
                              "writing the status: %s", failure.message);
    text_replace(&r->saved.resource_version, json_text(saved, "metadata", "resourceVersion"));
    if (release_cache_find(&r->shared->releases, r->spec->key))
        operator_see_release(r->shared, saved);
    json_free(r->saved.json);
    status_clear(&r->saved.status);
    r->saved.json = json_detach(saved, "status");
    r->saved.status = status_read(r->saved.json);
    return true;
}

bool report_progress(Reconcile *r, Error *err, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (r->progress == PROGRESS_IN_RECONCILING)
        set_reconciling(r, true, buffer_text(&message));
    else if (r->progress == PROGRESS_IN_READY)
        set_ready(r, REASON_PROGRESSING, buffer_text(&message));
    return report_save(r, err);
}

static char *describe_success(const Reconcile *r)
{
    const Status *status = &r->status;
    const char *released = status_message(status, CONDITION_RELEASED);
    if (!route_goes_on(status))
        return text_copy(released);
    const TextList *next = &status->route.next;
    return text_format(
        "%s, a step on the way to %s%s", released, next->items[next->count - 1],
        status->crds.migration.crd ? ". The next follows once its storage is migrated" : "");
}

static char *describe_failure(const Reconcile *r, const Error *failure)
{
    return r->tried ? text_format("%s: %s", r->tried, failure->message)
                    : text_copy(failure->message);
}

bool report_outcome(Reconcile *r, const Error *failure, Error *err)
{
    if (failure && r->outcome.reason == REASON_PROGRESSING)
        reconcile_fail(r, REASON_PROGRESSING, failure);
    if (!failure)
        r->outcome.reason = route_goes_on(&r->status) ? REASON_PROGRESSING : REASON_SUCCEEDED;
    r->progress = failure ? PROGRESS_IN_READY : PROGRESS_NOWHERE;
    text_replace(&r->status.last_handled_reconcile,
                 json_text(r->resource, "metadata", "annotations", ANNOTATION_RECONCILE));

    AUTO(char) message = failure ? describe_failure(r, failure) : describe_success(r);
    set_ready(r, r->outcome.reason, message);
    bool announces = is_news(r, CONDITION_READY);
    if (!report_save(r, err))
        return false;
    if (announces)
        reconcile_event(r, failure ? EVENT_WARNING : EVENT_NORMAL, reason_name(r->outcome.reason),
                        "%s", message);
    return true;
}
