#include "keelson/kube/failure.h"

#include <string.h>

enum {
    ANY_STATUS = 0
};

static const struct {
    int status;
    ErrorKind kind;
} kinds[] = {
    {400, ERROR_INVALID},   {401, ERROR_UNAVAILABLE}, {403, ERROR_FORBIDDEN},
    {404, ERROR_NOT_FOUND}, {409, ERROR_CONFLICT},    {413, ERROR_LIMIT},
    {422, ERROR_INVALID},   {429, ERROR_UNAVAILABLE},
};

/* The first row that fits counts. A denial comes first, since it may quote any of the others. */
static const struct {
    const char *words;
    int status;
    KubeCause cause;
} causes[] = {
    {"denied the request", ANY_STATUS, CAUSE_DENIED},
    {"' denied request", ANY_STATUS, CAUSE_DENIED},
    {"does not support dry run", 400, CAUSE_NO_DRY_RUN},
    {"failed calling webhook", ANY_STATUS, CAUSE_WEBHOOK_DOWN},
    {"conversion webhook", ANY_STATUS, CAUSE_WEBHOOK_DOWN},
    {"currently unable to handle", ANY_STATUS, CAUSE_API_DOWN},
    {"error trying to reach service", ANY_STATUS, CAUSE_API_DOWN},
    {"could not find the requested resource", 404, CAUSE_NOT_SERVED},
    {"failed to create typed patch object", 500, CAUSE_SCHEMA},
    {"failed to create typed live object", 500, CAUSE_SCHEMA},
    {"failed to merge config", 500, CAUSE_SCHEMA},
    {"cannot be handled as a", 400, CAUSE_SCHEMA},
    {"is invalid: patch: Invalid value", 422, CAUSE_SCHEMA},
    {"", 415, CAUSE_SCHEMA},
    {"failed to prune fields", 500, CAUSE_OLD_VERSION},
    {"failed to convert", 500, CAUSE_OLD_VERSION},
    {"field not declared in schema", 500, CAUSE_OLD_VERSION},
    {"request to convert CR", 500, CAUSE_OLD_VERSION},
    {"is already allocated", 422, CAUSE_ALLOCATED},
    {"", 422, CAUSE_VALIDATION},
    {"", 500, CAUSE_INTERNAL},
    {"", 504, CAUSE_INTERNAL},
};

static bool is_about_rights(const char *message)
{
    return !*message || strstr(message, "\" cannot ") ||
           strstr(message, "attempting to grant RBAC");
}

static KubeCause cause_of(int status, const Json *answer)
{
    const char *message = json_text(answer, "message");
    for (size_t i = 0; i < LENGTH(causes); i++)
        if ((causes[i].status == ANY_STATUS || causes[i].status == status) &&
            strstr(message, causes[i].words))
            return causes[i].cause;
    if (status == 404 && json_text_is(answer, "namespaces", "details", "kind"))
        return CAUSE_NO_NAMESPACE;
    return status == 403 && !is_about_rights(message) ? CAUSE_DENIED : CAUSE_OTHER;
}

KubeFailure kube_classify(int status, const Json *answer)
{
    KubeFailure failure = {status >= 500 ? ERROR_UNAVAILABLE : ERROR_FAILED,
                           cause_of(status, answer)};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (kinds[i].status == status)
            failure.kind = kinds[i].kind;
    /* A webhook picks the status of its denial, and neither more rights nor time would change it.
     */
    if (failure.cause == CAUSE_SCHEMA || failure.cause == CAUSE_OLD_VERSION ||
        failure.cause == CAUSE_DENIED)
        failure.kind = ERROR_INVALID;
    return failure;
}

bool kube_failure_will_pass(const Error *err)
{
    return err->cause == CAUSE_WEBHOOK_DOWN || err->cause == CAUSE_API_DOWN ||
           err->cause == CAUSE_NOT_SERVED || err->cause == CAUSE_INTERNAL;
}

char *kube_failed_webhook(const Error *err)
{
    static const char words[] = "failed calling webhook \"";
    const char *found = strstr(err->message, words);
    const char *name = found ? found + strlen(words) : NULL;
    return name ? text_format("%.*s", (int)strcspn(name, "\""), name) : NULL;
}

bool kube_lacks_right(const Error *err)
{
    return err->kind == ERROR_FORBIDDEN && err->cause == CAUSE_OTHER;
}

bool kube_fail(Error *err, KubeFailure failure, const char *format, ...)
{
    SCOPED(Buffer) message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    error_set_kind(err, failure.kind, "%s", buffer_text(&message));
    if (err)
        err->cause = failure.cause;
    return false;
}

/* "Invalid value: VALUE: REASON", where the value can be a whole pod template. */
static const char *after_value(const char *message)
{
    for (const char *colon; (colon = strstr(message, ": "));)
        message = colon + strlen(": ");
    return message;
}

/* A schema's oneOf and the like have no field, and start their message with the quoted path. */
static char *field_of(const Json *cause)
{
    const char *field = json_text(cause, "field");
    const char *said = after_value(json_text(cause, "message"));
    if (*field && !text_equal(field, "<nil>"))
        return text_copy(field);
    return *said == '"' ? text_format("%.*s", (int)strcspn(said + 1, "\""), said + 1) : NULL;
}

void kube_list_invalid_fields(const Json *answer, TextList *paths, char **reason)
{
    JSON_EACH (cause, json_at(answer, "details", "causes")) {
        AUTO(char) field = field_of(cause);
        if (field && reason && !paths->count)
            text_replace(reason, after_value(json_text(cause, "message")));
        if (field)
            text_list_add_once(paths, field);
    }
}

char *kube_unknown_field(const char *warning)
{
    static const char words[] = "unknown field ";
    if (!text_starts_with(warning, words))
        return NULL;
    AUTO(Json) path = json_parse(warning + strlen(words), strlen(warning + strlen(words)), NULL);
    return json_type(path) == JSON_STRING ? text_copy(json_as_text(path)) : NULL;
}
