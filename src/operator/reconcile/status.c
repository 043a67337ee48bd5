#include "reconcile/status.h"

#include "reconcile/finalizer.h"
#include "reconcile/redact.h"

#define CONDITION_RECONCILING "Reconciling"
#define CONDITION_DRIFTED "Drifted"
#define CONDITION_STALLED "Stalled"

enum {
    MESSAGE_LIMIT = 16 << 10,
    ATTEMPTS = 5,
};

static Json *find_condition(const Json *status, const char *type)
{
    return json_find(json_at(status, "conditions"), "type", type);
}

static void put_condition(Reconcile *r, const char *type, bool holds, Reason reason,
                          const char *message)
{
    const char *value = holds ? "True" : "False";
    const Json *saved = find_condition(r->saved_status, type);
    Timestamp now = clock_timestamp();
    AUTO(char) redacted = redact(&r->secrets, message);
    AUTO(char) text = text_printable(redacted, MESSAGE_LIMIT);
    Json *condition = json_build(
        "{'type': %s, 'status': %s, 'reason': %s, 'message': %s, 'observedGeneration': %j, "
        "'lastTransitionTime': %s}",
        type, value, reason_name(reason), text, json_at(r->resource, "metadata", "generation"),
        json_text_is(saved, value, "status") ? json_text(saved, "lastTransitionTime") : now.text);
    Json *conditions = json_ensure_array(r->status, "conditions");
    if (find_condition(r->status, type))
        json_replace_item(conditions, find_condition(r->status, type), condition);
    else
        json_append(conditions, condition);
}

/* By the conventions of kstatus these are present only while they hold. */
static void put_abnormal(Reconcile *r, const char *type, bool holds, Reason reason,
                         const char *message)
{
    if (holds)
        put_condition(r, type, true, reason, message);
    else
        json_remove_item(json_at(r->status, "conditions"), find_condition(r->status, type));
}

void status_set_condition(Reconcile *r, const char *type, Reason reason, const char *message)
{
    put_condition(r, type, reason == REASON_SUCCEEDED, reason, message);
}

bool status_fail_condition(Reconcile *r, const char *type, const Error *err)
{
    if (r->reason == REASON_PROGRESSING)
        reconcile_fail(r, REASON_PROGRESSING, err);
    status_set_condition(r, type, r->reason, err->message);
    return false;
}

bool status_set_drift(Reconcile *r, const char *objects)
{
    put_abnormal(r, CONDITION_DRIFTED, *objects, REASON_PROGRESSING, objects);
    Json *drifted = find_condition(r->status, CONDITION_DRIFTED);
    json_set_text(drifted, "reason", "DriftDetected");
    return !json_equal(drifted, find_condition(r->saved_status, CONDITION_DRIFTED));
}

static void set_ready(Reconcile *r, Reason reason, const char *message)
{
    status_set_condition(r, CONDITION_READY, reason, message);
    put_abnormal(r, CONDITION_STALLED, reason_stalls(reason), reason, message);
    put_abnormal(r, CONDITION_RECONCILING, !reason_stalls(reason) && reason != REASON_SUCCEEDED,
                 REASON_PROGRESSING, message);
}

static Json *patch_status(const Reconcile *r, const char *path, Error *err)
{
    AUTO(char) status_path = text_format("%s/status", path);
    AUTO(Json) patch =
        json_build("[{'op': 'replace', 'path': '/metadata/resourceVersion', 'value': %s},"
                   " {'op': 'add', 'path': '/status', 'value': %j}]",
                   r->resource_version, r->status);
    return kube_json_patch(r->shared->kube, status_path, patch, err);
}

/* The spec may have changed meanwhile, but not the status: what another leader or shard has put in
 * the history must not be written over. */
static Json *replace_status(Reconcile *r, Error *err)
{
    AUTO(char) path = reconcile_path(r);
    for (int attempt = 1;; attempt++) {
        Json *saved = patch_status(r, path, err);
        if (saved || err->kind != ERROR_CONFLICT || attempt == ATTEMPTS)
            return saved;
        AUTO(Json) live = kube_get(r->shared->kube, path, 0, err);
        if (!live)
            return NULL;
        if (!json_equal(json_at(live, "metadata", "uid"),
                        json_at(r->resource, "metadata", "uid")) ||
            !json_equal(json_at(live, "status"), r->saved_status)) {
            error_set(err, "it has changed since it was read");
            return NULL;
        }
        text_replace(&r->resource_version, json_text(live, "metadata", "resourceVersion"));
    }
}

bool status_save(Reconcile *r, Error *err)
{
    json_set(r->status, "observedGeneration",
             json_copy(json_at(r->resource, "metadata", "generation")));
    if (!json_count(json_at(r->status, "crds")))
        json_remove(r->status, "crds");
    if (!r->job || json_equal(r->status, r->saved_status))
        return true;
    if (!operator_has_charge_of(r->shared, r->spec->key))
        return error_set_kind(err, ERROR_CANCELLED, "it is gone, or is another shard's");

    SCOPED(Error) failure = {0};
    bool is_active = !r->spec->suspend && !json_at(r->resource, "metadata", "deletionTimestamp");
    AUTO(Json) saved =
        !is_active || finalizer_add(r, &failure) ? replace_status(r, &failure) : NULL;
    /* Whatever the cause, it is not the chart's. */
    if (!saved)
        return error_set_kind(err,
                              failure.kind == ERROR_CANCELLED ? ERROR_CANCELLED : ERROR_UNAVAILABLE,
                              "writing the status: %s", failure.message);
    text_replace(&r->resource_version, json_text(saved, "metadata", "resourceVersion"));
    if (registry_find(&r->shared->registry, r->spec->key))
        operator_see_release(r->shared, saved);
    json_free(r->saved_status);
    r->saved_status = json_detach(saved, "status");
    return true;
}

bool status_progress(Reconcile *r, Error *err, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (r->retrying)
        put_abnormal(r, CONDITION_RECONCILING, true, REASON_PROGRESSING, buffer_text(&message));
    else if (!r->concluded)
        set_ready(r, REASON_PROGRESSING, buffer_text(&message));
    return status_save(r, err);
}

bool status_conclude(Reconcile *r, const Error *failure, Error *err)
{
    if (failure && r->reason == REASON_PROGRESSING)
        reconcile_fail(r, REASON_PROGRESSING, failure);
    if (!failure)
        r->reason = REASON_SUCCEEDED;
    r->retrying = false;
    const char *requested = json_text(r->resource, "metadata", "annotations", ANNOTATION_RECONCILE);
    json_set_text(r->status, "lastHandledReconcile", *requested ? requested : NULL);

    AUTO(char) message =
        text_copy(failure ? failure->message
                          : json_text(find_condition(r->status, CONDITION_RELEASED), "message"));
    set_ready(r, r->reason, message);
    const Json *ready = find_condition(r->status, CONDITION_READY);
    bool is_news =
        !json_equal(json_at(ready, "message"),
                    json_at(find_condition(r->saved_status, CONDITION_READY), "message"));
    if (!status_save(r, err))
        return false;
    if (is_news)
        reconcile_event(r, failure ? EVENT_WARNING : EVENT_NORMAL, reason_name(r->reason), "%s",
                        message);
    return true;
}
