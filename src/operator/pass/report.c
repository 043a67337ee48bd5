#include "report.h"

#include <stdarg.h>

#include "finalizer.h"
#include "hints.h"
#include "keelson/base/log.h"
#include "keelson/kube/write.h"
#include "keelson/loop/retry.h"

enum {
    MESSAGE_LIMIT = 16 << 10
};

static void put_condition(Reporter *reporter, const char *type, bool holds, const char *reason,
                          const char *message)
{
    const char *value = holds ? "True" : "False";
    const Condition *saved = status_condition(&reporter->saved.status, type);
    bool stays = saved && text_equal(saved->status, value);
    Timestamp now = clock_timestamp();
    AUTO(char) redacted = secret_texts_hide(&reporter->secrets, message);
    status_put_condition(&reporter->status, (Condition){
                                                .type = text_copy(type),
                                                .status = text_copy(value),
                                                .reason = text_copy(reason),
                                                .message = text_printable(redacted, MESSAGE_LIMIT),
                                                .generation = home_generation(reporter->home),
                                                .since = text_copy(stays ? saved->since : now.text),
                                            });
}

/* By the conventions of kstatus these are present only while they hold. */
static void put_abnormal(Reporter *reporter, const char *type, bool holds, const char *reason,
                         const char *message)
{
    if (holds)
        put_condition(reporter, type, true, reason, message);
    else
        status_remove_condition(&reporter->status, type);
}

static bool is_news(const Reporter *reporter, const char *type)
{
    return !text_equal(status_message(&reporter->status, type),
                       status_message(&reporter->saved.status, type));
}

void report_condition(Reporter *reporter, const char *type, Reason reason, const char *message)
{
    put_condition(reporter, type, reason == REASON_SUCCEEDED, reason_name(reason), message);
}

bool report_failure(Reporter *reporter, const char *type, Error *err)
{
    err->reason = (int)reason_of(err);
    report_condition(reporter, type, reason_of(err), err->message);
    return false;
}

bool report_drift(Reporter *reporter, const char *objects)
{
    put_abnormal(reporter, CONDITION_DRIFTED, *objects, "DriftDetected", objects);
    return is_news(reporter, CONDITION_DRIFTED);
}

bool report_health(Reporter *reporter, const char *troubles)
{
    bool was_bad = status_is(&reporter->saved.status, CONDITION_HEALTHY, "False");
    put_condition(reporter, CONDITION_HEALTHY, !*troubles, *troubles ? "Unhealthy" : "Healthy",
                  *troubles ? troubles : "Its objects are healthy");
    return was_bad != (*troubles != '\0');
}

Command report_find_command(const Reporter *reporter)
{
    const HistoryEntry *latest = history_latest(&reporter->status.history);
    Command command = command_parse(reporter->spec->command);
    return latest && latest->revision == command.at ? command : (Command){0};
}

bool report_owes_answer(const Reporter *reporter)
{
    const char *command = reporter->spec->command;
    return *command && !text_equal(command, reporter->status.command.handled);
}

void report_answer(Reporter *reporter, const char *failure)
{
    CommandAnswer *answer = &reporter->status.command;
    if (!report_owes_answer(reporter))
        return;
    AUTO(char) redacted = failure ? secret_texts_hide(&reporter->secrets, failure) : NULL;
    AUTO(char) printable = redacted ? text_printable(redacted, MESSAGE_LIMIT) : NULL;
    text_replace(&answer->handled, reporter->spec->command);
    text_replace(&answer->failure, printable);
}

void report_source(Reporter *reporter, const Error *failure)
{
    if (!failure) {
        report_condition(reporter, CONDITION_SOURCE_READY, REASON_SUCCEEDED,
                         "The source has answered");
        return;
    }
    bool is_pending = failure->cause == CAUSE_SOURCE_PENDING;
    const char *reason = is_pending ? reason_name(REASON_PROGRESSING) : "SourceUnavailable";
    const Condition *before = status_condition(&reporter->saved.status, CONDITION_SOURCE_READY);
    if (!is_pending && before && !text_equal(before->reason, reason))
        report_event(reporter, EVENT_WARNING, reason, "%s", failure->message);
    put_condition(reporter, CONDITION_SOURCE_READY, false, reason, failure->message);
}

static void set_reconciling(Reporter *reporter, bool holds, const char *message)
{
    put_abnormal(reporter, CONDITION_RECONCILING, holds, reason_name(REASON_PROGRESSING), message);
}

static void set_ready(Reporter *reporter, Reason reason, const char *message)
{
    bool stalls = (reason_stalls(reason) && !reporter->outcome.is_patient) ||
                  reporter->outcome.out_of_retries;
    report_condition(reporter, CONDITION_READY, reason, message);
    put_abnormal(reporter, CONDITION_STALLED, stalls, reason_name(reason), message);
    set_reconciling(reporter, !stalls && reason != REASON_SUCCEEDED, message);
}

void report_retry(Reporter *reporter, const Failures *failures)
{
    const Condition *ready = status_condition(&reporter->status, CONDITION_READY);
    if (!ready || !text_equal(ready->reason, reason_name(failures->reason)))
        set_ready(reporter, failures->reason, text_or_empty(failures->message));
    reporter->progress = PROGRESS_IN_RECONCILING;
}

static Json *patch_status(const Reporter *reporter, const char *path, const Json *status,
                          Error *err)
{
    AUTO(char) status_path = text_format("%s/status", path);
    AUTO(Json) patch =
        json_build("[{'op': 'replace', 'path': '/metadata/resourceVersion', 'value': %s},"
                   " {'op': 'add', 'path': '/status', 'value': %j}]",
                   reporter->saved.resource_version, status);
    return kube_json_patch(reporter->home->own_kube, status_path, patch, err);
}

/* The spec may have changed meanwhile, but not the status: what another leader or shard has put in
 * the history must not be written over. */
static Json *replace_status(Reporter *reporter, const Json *status, Error *err)
{
    AUTO(char) path = home_path(reporter->home);
    for (Retry retry = {0};;) {
        Json *saved = patch_status(reporter, path, status, err);
        if (saved || err->kind != ERROR_CONFLICT || !retry_allows(&retry))
            return saved;
        AUTO(Json) live = kube_get(reporter->home->own_kube, path, 0, err);
        if (!live)
            return NULL;
        if (!json_equal(json_at(live, "metadata", "uid"),
                        json_at(reporter->home->resource, "metadata", "uid")) ||
            !json_equal(json_at(live, "status"), reporter->saved.json)) {
            error_set(err, "it has changed since it was read");
            return NULL;
        }
        text_replace(&reporter->saved.resource_version,
                     json_text(live, "metadata", "resourceVersion"));
    }
}

static bool write_status(Reporter *reporter, const Json *status, Error *err)
{
    if (!operator_has_charge_of(reporter->home->shared, reporter->spec->key))
        return error_set_kind(err, ERROR_CANCELLED, "it is gone, or is another shard's");

    SCOPED(Error) failure = {0};
    bool is_active = !reporter->spec->suspend &&
                     !json_at(reporter->home->resource, "metadata", "deletionTimestamp");
    AUTO(Json) saved = !is_active || finalizer_add(reporter, &failure)
                           ? replace_status(reporter, status, &failure)
                           : NULL;
    /* Whatever the cause, it is not the chart's. */
    if (!saved)
        return error_set_kind(err,
                              failure.kind == ERROR_CANCELLED ? ERROR_CANCELLED : ERROR_UNAVAILABLE,
                              "writing the status: %s", failure.message);
    text_replace(&reporter->saved.resource_version,
                 json_text(saved, "metadata", "resourceVersion"));
    if (release_cache_find(&reporter->home->shared->releases, reporter->spec->key))
        operator_see_release(reporter->home->shared, saved);
    json_free(reporter->saved.json);
    status_clear(&reporter->saved.status);
    reporter->saved.json = json_detach(saved, "status");
    reporter->saved.status = status_read(reporter->saved.json);
    return true;
}

static void record_event(const Home *home, EventType type, const char *reason, const char *message)
{
    log_at(type == EVENT_WARNING ? LOG_WARNING : LOG_INFO, reason, "release", home->spec->key,
           "detail", message);
    event_record(home->own_kube, home->resource, type, reason, message);
}

const ReportSink report_to_cluster = {.write_status = write_status, .record_event = record_event};
const ReportSink report_to_nobody = {0};

bool report_save(Reporter *reporter, Error *err)
{
    reporter->status.observed_generation = home_generation(reporter->home);
    AUTO(Json) status = status_to_json(&reporter->status);
    if (!reporter->sink->write_status || json_equal(status, reporter->saved.json))
        return true;
    return reporter->sink->write_status(reporter, status, err);
}

void report_event(Reporter *reporter, EventType type, const char *reason, const char *format, ...)
{
    SCOPED(Buffer) text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    AUTO(char) message = secret_texts_hide(&reporter->secrets, buffer_text(&text));
    if (reporter->sink->record_event)
        reporter->sink->record_event(reporter->home, type, reason, message);
}

void report_come_back(Reporter *reporter, Milliseconds delay)
{
    if (delay < reporter->outcome.come_back)
        reporter->outcome.come_back = delay;
}

bool report_progress(Reporter *reporter, Error *err, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (reporter->progress == PROGRESS_IN_RECONCILING)
        set_reconciling(reporter, true, buffer_text(&message));
    else if (reporter->progress == PROGRESS_IN_READY)
        set_ready(reporter, REASON_PROGRESSING, buffer_text(&message));
    return report_save(reporter, err);
}

static char *describe_success(const Reporter *reporter)
{
    const Status *status = &reporter->status;
    const char *released = status_message(status, CONDITION_RELEASED);
    if (!route_goes_on(status))
        return text_copy(released);
    const TextList *next = &status->route.next;
    return text_format(
        "%s, a step on the way to %s%s", released, next->items[next->count - 1],
        status->crds.migration.crd ? ". The next follows once its storage is migrated" : "");
}

static char *describe_failure(const Reporter *reporter, const Error *failure)
{
    AUTO(char) message = hint_at_variable(reporter->home->resource, failure->message);
    return reporter->tried ? text_format("%s: %s", reporter->tried, message) : TAKE(message);
}

static void note_attempted_version(Reporter *reporter)
{
    Status *status = &reporter->status;
    const HistoryEntry *latest = history_latest(&status->history);
    const char *named =
        json_text(reporter->home->resource, "spec", "chart", "repository", "version");
    const char *version = latest ? latest->chart.version : NULL;
    if (reporter->tried)
        version = strrchr(reporter->tried, ' ') + 1;
    else if (reporter->outcome.reason == REASON_CHART_NOT_FOUND && *named)
        version = named;
    status_note_attempt(status, version);
}

bool report_outcome(Reporter *reporter, const Error *failure, Error *err)
{
    if (failure)
        reporter->outcome.reason = reason_of(failure);
    else
        reporter->outcome.reason =
            route_goes_on(&reporter->status) ? REASON_PROGRESSING : REASON_SUCCEEDED;
    if (!reason_is_pending(reporter->outcome.reason))
        shape_clear(&pending_shape, &reporter->status.pending);
    note_attempted_version(reporter);
    bool was_to_test = command_parse(reporter->spec->command).verb == COMMAND_TEST;
    if (!failure || reporter->outcome.reason != REASON_PROGRESSING)
        report_answer(
            reporter,
            was_to_test
                ? "the tests did not run, since the release is not deployed as its spec says"
                : NULL);
    reporter->progress = failure ? PROGRESS_IN_READY : PROGRESS_NOWHERE;
    text_replace(
        &reporter->status.last_handled_reconcile,
        json_text(reporter->home->resource, "metadata", "annotations", ANNOTATION_RECONCILE));

    AUTO(char) message = failure ? describe_failure(reporter, failure) : describe_success(reporter);
    set_ready(reporter, reporter->outcome.reason, message);
    bool announces = is_news(reporter, CONDITION_READY);
    if (!report_save(reporter, err))
        return false;
    if (announces)
        report_event(reporter, failure ? EVENT_WARNING : EVENT_NORMAL,
                     reason_name(reporter->outcome.reason), "%s", message);
    return true;
}
