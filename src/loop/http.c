#include "keelson/loop/http.h"

#include <string.h>

#include "http_pool.h"
#include "http_transport.h"

enum {
    CONNECT_SECONDS = 10,
    KEEPALIVE_SECONDS = 15,
};

struct HttpTransfer {
    HttpProgress progress;
    HttpPool *pool;
    CURL *easy;
    struct curl_slist *headers;
    struct curl_slist *connect_to;
    Buffer body;
    size_t consumed; /* of `body`, by http_read_line() */
    size_t limit;
    Milliseconds headers_deadline;
    bool streamed;
    bool paused;
    bool has_headers;
    bool past_limit;
    char detail[CURL_ERROR_SIZE];
};

static size_t on_header(const char *line, size_t size, size_t count, void *argument)
{
    HttpTransfer *transfer = argument;
    if (count && (*line == '\r' || *line == '\n') && http_status(transfer) >= 200) {
        transfer->has_headers = true;
        wait_queue_wake(&transfer->progress.changed);
    }
    return size * count;
}

static size_t on_body(const char *bytes, size_t size, size_t count, void *argument)
{
    HttpTransfer *transfer = argument;
    buffer_drop_front(&transfer->body, TAKE(transfer->consumed));
    if (transfer->streamed && transfer->body.length >= transfer->limit) {
        transfer->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    if (!transfer->streamed && transfer->body.length + size * count > transfer->limit) {
        transfer->past_limit = true;
        return 0;
    }
    buffer_append(&transfer->body, bytes, size * count);
    wait_queue_wake(&transfer->progress.changed);
    return size * count;
}

static int before_sending(void *send_by, char *server __attribute__((unused)),
                          char *local __attribute__((unused)),
                          int server_port __attribute__((unused)),
                          int local_port __attribute__((unused)))
{
    return clock_now() < *(const Milliseconds *)send_by ? CURL_PREREQFUNC_OK
                                                        : CURL_PREREQFUNC_ABORT;
}

static void set_request(HttpTransfer *transfer, const HttpRequest *request)
{
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)request->timeout);
    if (request->body) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, (long)request->body->length);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, buffer_text(request->body));
    }
    if (request->silence) {
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)(request->silence / SECONDS(1)));
    }
    if (request->send_by) {
        curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_sending);
        curl_easy_setopt(easy, CURLOPT_PREREQDATA, request->send_by);
    }
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "keelson/" KEELSON_VERSION);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* Or the end of a transfer would stop the loop until its resolver thread has an answer. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_SECONDS / 3);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, &transfer->progress);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

HttpTransfer *http_start(const HttpRequest *request, Error *err)
{
    AUTO(HttpTransfer) transfer = NEW(HttpTransfer);
    transfer->limit = request->limit;
    transfer->streamed = request->streamed;
    transfer->headers_deadline =
        request->header_timeout ? clock_now() + request->header_timeout : NEVER;
    transfer->easy = curl_easy_init();
    if (!transfer->easy)
        memory_exhausted();
    transfer->pool = http_pool_or_usual(request->transport ? request->transport->pool : NULL);
    http_pool_join(transfer->pool, transfer->easy, request->lasting, &transfer->progress);

    transfer->headers = curl_slist_append(NULL, "Expect:");
    for (size_t i = 0; request->headers && i < request->headers->count; i++) {
        const char *header = request->headers->items[i];
        if (strpbrk(header, "\r\n")) {
            error_set_kind(err, ERROR_INVALID, "the %.*s header holds a line break",
                           (int)strcspn(header, ":"), header);
            return NULL;
        }
        transfer->headers = curl_slist_append(transfer->headers, header);
    }
    set_request(transfer, request);
    transfer->connect_to = http_transport_apply(request->transport, request->url, transfer->easy);
    curl_multi_add_handle(http_sockets_multi(), transfer->easy);
    return TAKE(transfer);
}

void http_free(HttpTransfer *transfer)
{
    if (!transfer)
        return;
    curl_multi_remove_handle(http_sockets_multi(), transfer->easy);
    curl_easy_cleanup(transfer->easy);
    http_pool_leave(transfer->pool, &transfer->progress);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->connect_to);
    buffer_clear(&transfer->body);
    free(transfer);
}

static bool check_result(const HttpTransfer *transfer, Error *err)
{
    CURLcode result = transfer->progress.result;
    if (result == CURLE_OK)
        return true;
    if (result == CURLE_OPERATION_TIMEDOUT)
        transfer->pool->last_silence = clock_now();
    if (transfer->past_limit)
        return error_set_kind(err, ERROR_LIMIT,
                              "the response is larger than the limit of %zu bytes",
                              transfer->limit);
    /* The detail of a malformed proxy address quotes it, password and all. */
    bool has_detail = *transfer->detail && result != CURLE_COULDNT_RESOLVE_PROXY;
    return error_set_kind(err, ERROR_UNAVAILABLE, "%s",
                          has_detail ? transfer->detail : curl_easy_strerror(result));
}

bool http_await_headers(HttpTransfer *transfer, Error *err)
{
    while (!transfer->has_headers && !transfer->progress.done) {
        if (clock_now() >= transfer->headers_deadline) {
            transfer->pool->last_silence = clock_now();
            return error_set_kind(err, ERROR_UNAVAILABLE, "no answer came in time");
        }
        if (!wait_queue_wait(&transfer->progress.changed, transfer->headers_deadline, err))
            return false;
    }
    return transfer->has_headers || check_result(transfer, err);
}

int http_status(const HttpTransfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

const char *http_header(const HttpTransfer *transfer, const char *name)
{
    struct curl_header *header = NULL;
    bool found = curl_easy_header(transfer->easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return found ? header->value : "";
}

void http_list_headers(const HttpTransfer *transfer, const char *name, TextList *values)
{
    struct curl_header *header = NULL;
    for (size_t i = 0;
         curl_easy_header(transfer->easy, name, i, CURLH_HEADER, -1, &header) == CURLHE_OK; i++)
        text_list_add(values, header->value);
}

bool http_read_all(HttpTransfer *transfer, Buffer *body, Error *err)
{
    while (!transfer->progress.done)
        if (!wait_queue_wait(&transfer->progress.changed, NEVER, err))
            return false;
    if (!check_result(transfer, err))
        return false;
    buffer_drop_front(&transfer->body, TAKE(transfer->consumed));
    buffer_clear(body);
    *body = TAKE(transfer->body);
    return true;
}

bool http_read_line(HttpTransfer *transfer, Buffer *line, Error *err)
{
    buffer_clear(line);
    for (;;) {
        const char *start = buffer_text(&transfer->body) + transfer->consumed;
        size_t length = transfer->body.length - transfer->consumed;
        const char *newline = memchr(start, '\n', length);
        if (!newline && transfer->progress.done)
            return http_read_all(transfer, line, err);
        if (newline) {
            buffer_append(line, start, (size_t)(newline + 1 - start));
            transfer->consumed += line->length;
            if (transfer->consumed == transfer->body.length) {
                transfer->consumed = 0;
                buffer_clear(&transfer->body);
            }
            return true;
        }
        if (!wait_queue_wait(&transfer->progress.changed, NEVER, err))
            return false;
    }
}

bool http_read_some(HttpTransfer *transfer, Buffer *part, Error *err)
{
    while (!transfer->body.length && !transfer->progress.done)
        if (!wait_queue_wait(&transfer->progress.changed, NEVER, err))
            return false;
    if (!check_result(transfer, err))
        return false;
    buffer_clear(part);
    *part = TAKE(transfer->body);
    if (TAKE(transfer->paused))
        curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
    return true;
}

char *http_escape(const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    if (!escaped)
        memory_exhausted();
    return escaped;
}

char *http_unescape(const char *text, size_t length)
{
    char *plain = curl_easy_unescape(NULL, text, (int)length, NULL);
    if (!plain)
        memory_exhausted();
    return plain;
}
