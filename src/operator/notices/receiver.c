#include "receiver.h"

#include "keelson/base/file.h"
#include "keelson/base/log.h"
#include "keelson/loop/http.h"

#define TIMEOUT SECONDS(10)
#define FIRST_BACKOFF SECONDS(1)
#define ALERTS_PATH "/api/v2/alerts"

enum {
    ATTEMPTS = 6,
    WAITING_LIMIT = 1 << 20, /* in bytes */
    URL_LIMIT = 8 << 10,
    ANSWER_LIMIT = 16 << 10,
};

bool receiver_wants(const Receiver *receiver, const Notice *notice, Severity severity)
{
    const TextList *namespaces = &receiver->namespaces;
    return severity >= receiver->least && selector_matches(&receiver->selector, notice->labels) &&
           (!namespaces->count || text_list_has(namespaces, "*") ||
            text_list_has(namespaces, notice->namespace));
}

static char *find_url(const Receiver *receiver, Error *err)
{
    SCOPED(Buffer) text = {0};
    if (receiver->url_file && !file_read(&text, receiver->url_file, URL_LIMIT, err))
        return NULL;
    const char *url = receiver->url ? receiver->url : buffer_text(&text);
    int length = (int)strcspn(url, " \t\r\n");
    if (!receiver->format->takes_alerts || strstr(url, ALERTS_PATH))
        return text_format("%.*s", length, url);
    return text_format("%.*s" ALERTS_PATH, length - (length && url[length - 1] == '/'), url);
}

/* Fails with ERROR_UNAVAILABLE if another attempt may help. The answer's body is never read, and
 * libcurl's message is dropped, since it names the host. */
static bool send_once(const Receiver *receiver, const Buffer *body, Error *err)
{
    AUTO(char) url = find_url(receiver, err);
    if (!url)
        return false;
    static const HttpTransport usual;
    SCOPED(TextList) headers = {0};
    SCOPED(Error) failure = {0};
    text_list_add(&headers, "Content-Type: application/json");
    AUTO(HttpTransfer) transfer = http_start(&(HttpRequest){.method = "POST",
                                                            .url = url,
                                                            .headers = &headers,
                                                            .body = body,
                                                            .transport = &usual,
                                                            .timeout = TIMEOUT,
                                                            .limit = ANSWER_LIMIT,
                                                            .streamed = true,
                                                            .lasting = true},
                                             &failure);
    if (!transfer || !http_await_headers(transfer, &failure))
        return error_set_kind(err, ERROR_UNAVAILABLE, "it cannot be reached, or does not answer");
    int status = http_status(transfer);
    if (status / 100 == 2 || status == receiver->format->duplicate_status)
        return true;
    return error_set_kind(err, status >= 500 || status == 429 ? ERROR_UNAVAILABLE : ERROR_INVALID,
                          "it has answered with status %d", status);
}

static bool send_patiently(const Receiver *receiver, const Buffer *body, Error *err)
{
    for (int attempt = 1; !send_once(receiver, body, err); attempt++)
        if (err->kind != ERROR_UNAVAILABLE || attempt == ATTEMPTS ||
            !task_sleep(FIRST_BACKOFF << (attempt - 1), NULL))
            return false;
    return true;
}

static char *take_oldest(TextList *waiting)
{
    char *oldest = waiting->items[0];
    VECTOR_REMOVE(waiting, waiting->items);
    return oldest;
}

static void send_all(void *argument)
{
    Receiver *receiver = argument;
    while (receiver->waiting.count && !loop_is_stopping()) {
        AUTO(char) text = take_oldest(&receiver->waiting);
        SCOPED(Buffer) body = {0};
        SCOPED(Error) err = {0};
        buffer_append_text(&body, text);
        bool is_sent = send_patiently(receiver, &body, &err);
        receiver->metrics->notices_sent += is_sent;
        receiver->metrics->notices_dropped += !is_sent;
        if (!is_sent && !receiver->is_failing && !loop_is_stopping())
            log_warning("notices are not delivered", "receiver", receiver->name, "error",
                        err.message);
        receiver->is_failing = !is_sent;
    }
    receiver->is_sending = false;
    wait_queue_wake(&receiver->changed);
}

void receiver_post(Receiver *receiver, const Json *body)
{
    size_t bytes = 0;
    VECTOR_PUSH(&receiver->waiting, json_print(body));
    VECTOR_EACH (text, &receiver->waiting)
        bytes += strlen(*text);
    while (bytes > WAITING_LIMIT) {
        AUTO(char) dropped = take_oldest(&receiver->waiting);
        bytes -= strlen(dropped);
        receiver->metrics->notices_dropped++;
    }
    if (!receiver->is_sending)
        task_start(send_all, receiver);
    receiver->is_sending = true;
}
