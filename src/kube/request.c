/* One exchange with the API server: headers, repeats, and what a failure means. */
#include <string.h>

#include "address.h"
#include "connection.h"
#include "keelson/base/log.h"
#include "keelson/kube/failure.h"

enum {
    ATTEMPTS = 4,
    PROBE_ATTEMPTS = 2,
    RESPONSE_LIMIT = 32 << 20,
    RETRY_AFTER_LIMIT_SECONDS = 30,
};

/* A little over the API server's own limits, so that its answer comes first. */
#define REQUEST_TIMEOUT SECONDS(65)
#define WRITE_HEADER_TIMEOUT SECONDS(40)
/* A read can be repeated, so it gives up sooner on a connection that may be dead. */
#define FIRST_READ_HEADER_TIMEOUT SECONDS(10)
#define PROBE_TIMEOUT SECONDS(4)
#define NO_RETRY ((Milliseconds)-1)

static void add_header(TextList *headers, const char *name, const char *value)
{
    if (!text_is_empty(value))
        VECTOR_PUSH(headers, text_format("%s: %s", name, value));
}

static bool is_read(const KubeRequest *request)
{
    return text_equal(request->method, "GET");
}

void kube_hide_in_log(Kube *kube, const SecretTexts *secrets)
{
    kube->secrets = secrets;
}

void kube_log_no_names(Kube *kube, bool none)
{
    kube->logs_no_names = none;
}

static void log_request(const Kube *kube, const KubeRequest *request)
{
    if (!log_is_on(LOG_DEBUG))
        return;
    if (kube->logs_no_names) {
        SCOPED(KubeAddress) address = kube_address_read(request->path);
        log_debug("API request", "method", request->method, "resource", address.resource);
        return;
    }
    AUTO(char) path =
        kube->secrets ? secret_texts_hide_in_field(kube->secrets, request->path) : NULL;
    log_debug("API request", "method", request->method, "path", path ? path : request->path);
}

static Milliseconds header_timeout(const KubeRequest *request, int attempt)
{
    if (request->is_probe)
        return PROBE_TIMEOUT;
    return is_read(request) ? FIRST_READ_HEADER_TIMEOUT << (attempt - 1) : WRITE_HEADER_TIMEOUT;
}

static bool is_cut_off(const Kube *kube, const KubeRequest *request, Error *err)
{
    const char *why = request->is_probe ? NULL : kube->connection->cut_off;
    if (why)
        error_set_kind(err, ERROR_UNAVAILABLE, "%s", why);
    return why != NULL;
}

static HttpTransfer *start(Kube *kube, const KubeRequest *request, int attempt, Error *err)
{
    if (is_cut_off(kube, request, err) || !credentials_renew(kube->connection, err))
        return NULL;
    if (clock_now() >= kube->connection->home->send_by) {
        error_set_kind(err, ERROR_CANCELLED, "the Lease has run out");
        return NULL;
    }
    const KubeConfig *config = &kube->connection->config;
    SCOPED(TextList) headers = {0};
    add_header(&headers, "Accept", request->accept ? request->accept : "application/json");
    add_header(&headers, "Content-Type", request->content_type);
    add_header(&headers, "If-None-Match", request->etag);
    add_header(&headers, "Host", config->host);
    add_header(&headers, "Impersonate-User", kube->user);
    for (size_t i = 0; !kube->user && i < config->acts_as.count; i++)
        text_list_add(&headers, config->acts_as.items[i]);
    if (!text_is_empty(config->token) && text_starts_with(config->server, "https://"))
        VECTOR_PUSH(&headers, text_format("Authorization: Bearer %s", config->token));

    AUTO(char) url = text_format("%s%s", config->server, request->path);
    kube->connection->home->counters.requests++;
    if (!request->is_watch && !request->is_lease)
        kube->connection->home->counters.last_request = clock_now();
    log_request(kube, request);
    return http_start(&(HttpRequest){request->method, url, &headers, request->body,
                                     &config->transport,
                                     request->timeout ? request->timeout : REQUEST_TIMEOUT,
                                     .limit = request->limit ? request->limit : RESPONSE_LIMIT,
                                     .lasting = request->is_watch,
                                     .header_timeout = header_timeout(request, attempt),
                                     .send_by = &kube->connection->home->send_by},
                      err);
}

static bool writes_secret(const KubeRequest *request)
{
    SCOPED(KubeAddress) address = kube_address_read(request->path);
    return request->body && kube_address_is_of_secrets(&address);
}

/* The server's words about a Secret may quote its data, so only the fields are passed on. Its
 * answers about rights and existence name the object and no more. */
static bool may_quote_secret(const KubeRequest *request, const Json *answer, KubeFailure failure)
{
    if (!writes_secret(request))
        return false;
    if (failure.cause == CAUSE_DENIED)
        return !json_find(json_at(answer, "details", "causes"), "reason", "NamespaceTerminating");
    return failure.kind != ERROR_NOT_FOUND && failure.kind != ERROR_CONFLICT &&
           failure.kind != ERROR_FORBIDDEN;
}

static char *describe_without_words(const KubeRequest *request, int status, const Json *answer,
                                    KubeFailure failure)
{
    Buffer message = {0};
    buffer_printf(&message, "the API server answered %d to %s %.*s", status, request->method,
                  (int)strcspn(request->path, "?"), request->path);
    if (failure.cause == CAUSE_WEBHOOK_DOWN)
        buffer_append_text(&message, ": failed calling webhook");
    JSON_EACH (cause, json_at(answer, "details", "causes"))
        if (*json_text(cause, "field"))
            buffer_printf(&message, "; %s: %s", json_text(cause, "field"),
                          json_text(cause, "reason"));
    if (*json_text(answer, "message"))
        buffer_append_text(&message, " (its message may quote the Secret, and is withheld)");
    return buffer_take(&message);
}

static void explain(HttpTransfer *transfer, const KubeRequest *request, Error *err)
{
    int status = http_status(transfer);
    SCOPED(Buffer) body = {0};
    http_read_all(transfer, &body, NULL);
    AUTO(Json) answer = json_parse_buffer(&body, NULL);
    KubeFailure failure = kube_classify(status, answer);
    AUTO(char) message =
        *json_text(answer, "message") && !may_quote_secret(request, answer, failure)
            ? text_copy(json_text(answer, "message"))
            : describe_without_words(request, status, answer, failure);
    error_set_kind(err, failure.kind, "%s", message);
    err->cause = failure.cause;
    if (request->remarks)
        warnings_read(transfer, writes_secret(request), request->remarks);
    if (request->remarks && failure.cause == CAUSE_VALIDATION)
        kube_list_invalid_fields(answer, &request->remarks->invalid_fields,
                                 writes_secret(request) ? NULL : &request->remarks->reason);
}

/* How long to wait before sending the request again. `status` is 0 if no answer came. */
static Milliseconds repeat_delay(Kube *kube, const KubeRequest *request, HttpTransfer *transfer,
                                 int attempt)
{
    int status = http_status(transfer);
    if (status == 0 || status == 429 || status >= 500)
        kube->connection->home->counters.failed_requests++;
    if (status == 0 && !request->is_probe && kube->connection->silence_listeners) {
        kube->connection->was_silent = true;
        wait_queue_wake(kube->connection->silence_listeners);
    }
    if (status == 401 && attempt == 1) {
        kube->connection->credentials_expire = 0;
        return 0;
    }
    long seconds = strtol(http_header(transfer, "Retry-After"), NULL, 10);
    if ((status == 429 || status >= 500) && seconds > 0)
        return SECONDS(seconds < RETRY_AFTER_LIMIT_SECONDS ? seconds : RETRY_AFTER_LIMIT_SECONDS);
    bool broke_off = status == 0 || status == 502 || status == 503;
    if (status == 429 || (broke_off && is_read(request)))
        return (Milliseconds)100 << attempt;
    return NO_RETRY;
}

static bool is_throttled(const KubeRequest *request)
{
    return !request->is_watch && !request->is_lease && !request->is_probe;
}

static bool await_room(Kube *kube, Error *err)
{
    Connection *connection = kube->connection;
    while (!throttle_admits(&connection->throttle, kube->under_way, clock_now()))
        if (!wait_queue_wait(&connection->unthrottled, NEVER, err))
            return false;
    connection->throttle.under_way++;
    kube->under_way++;
    return true;
}

/* Returns once the headers are in, or `silence` says why they are not. */
static HttpTransfer *send_once(Kube *kube, const KubeRequest *request, int attempt, Error *silence,
                               Error *err)
{
    if (is_throttled(request) && !await_room(kube, err))
        return NULL;
    Milliseconds began = clock_now();
    HttpTransfer *transfer = start(kube, request, attempt, err);
    bool is_answered = transfer && http_await_headers(transfer, silence);
    if (is_throttled(request)) {
        throttle_note_end(&kube->connection->throttle, is_answered ? http_status(transfer) : 0,
                          began, clock_now());
        kube->under_way--;
        wait_queue_wake(&kube->connection->unthrottled);
    }
    return transfer;
}

static HttpTransfer *open_with_repeats(Kube *kube, const KubeRequest *request, Error *err)
{
    for (int attempt = 1;; attempt++) {
        SCOPED(Error) failure = {0};
        AUTO(HttpTransfer) transfer = send_once(kube, request, attempt, &failure, err);
        if (!transfer)
            return NULL;
        if (failure.message)
            error_wrap(&failure, "reaching the API server");
        else if (http_status(transfer) / 100 == 2 || http_status(transfer) == 304)
            return TAKE(transfer);
        else
            explain(transfer, request, &failure);

        if (!http_status(transfer) && is_cut_off(kube, request, err))
            return NULL;
        Milliseconds delay = repeat_delay(kube, request, transfer, attempt);
        bool was_last = attempt == (request->is_probe ? PROBE_ATTEMPTS : ATTEMPTS);
        if (delay == NO_RETRY || was_last || request->is_lease) {
            error_move(err, &failure);
            return NULL;
        }
        if (!task_sleep(delay, err))
            return NULL;
    }
}

void kube_on_request(Kube *kube, KubeRequestListener *listener, void *argument)
{
    kube->request_listener = listener;
    kube->request_argument = argument;
}

HttpTransfer *request_open(Kube *kube, const KubeRequest *request, Error *err)
{
    if (kube->request_listener)
        kube->request_listener(kube->request_argument, !is_read(request), true);
    HttpTransfer *transfer = open_with_repeats(kube, request, err);
    if (kube->request_listener)
        kube->request_listener(kube->request_argument, !is_read(request), false);
    return transfer;
}

Json *request_send(Kube *kube, const KubeRequest *request, Error *err)
{
    AUTO(HttpTransfer) transfer = request_open(kube, request, err);
    SCOPED(Buffer) body = {0};
    if (!transfer || !http_read_all(transfer, &body, err))
        return NULL;
    if (request->remarks)
        warnings_read(transfer, writes_secret(request), request->remarks);
    Json *answer = json_parse_buffer(&body, NULL);
    if (!answer)
        error_set_kind(err, ERROR_UNAVAILABLE, "the API server's answer cannot be read as JSON");
    return answer;
}

Json *request_json(Kube *kube, const KubeRequest *request, Error *err)
{
    if (kube->connection->files)
        return files_answer(kube, request, err);
    return (kube->connection->overlay ? overlay_answer : request_send)(kube, request, err);
}

const char *request_accept_for(KubeFlags flags)
{
    return flags & KUBE_METADATA ? ACCEPT_METADATA ",application/json" : NULL;
}
