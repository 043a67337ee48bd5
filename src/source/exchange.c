#include "exchange.h"

#include "address.h"
#include "holds.h"
#include "keelson/source/allowed.h"

#define EXCHANGE_TIMEOUT MINUTES(2)
#define SILENCE_TIMEOUT SECONDS(20)

enum {
    REDIRECT_LIMIT = 10
};

static void copy_pem(Buffer *copy, const Buffer *pem)
{
    buffer_append(copy, buffer_text(pem), pem->length);
}

static HttpTransport make_transport(const Remote *remote, const Answer *answer)
{
    HttpTransport transport = {.unshared = true};
    copy_pem(&transport.authority, &remote->credentials.authority);
    http_transport_trust_system(&transport);
    if (!answer->left_origin) {
        copy_pem(&transport.certificate, &remote->credentials.certificate);
        copy_pem(&transport.key, &remote->credentials.key);
    }
    return transport;
}

static void list_headers(const Remote *remote, const RemoteGet *get, const Answer *answer,
                         TextList *headers)
{
    if (get->header)
        text_list_add(headers, get->header);
    if (get->may_compress)
        text_list_add(headers, "Accept-Encoding: gzip");
    if (answer->left_origin)
        return;
    if (get->is_login && remote->credentials.basic)
        VECTOR_PUSH(headers, text_format("Authorization: Basic %s", remote->credentials.basic));
    else if (!get->is_login && remote->authorization)
        VECTOR_PUSH(headers, text_format("Authorization: %s", remote->authorization));
}

static void note_retry_after(const Remote *remote, const Answer *answer)
{
    int status = http_status(answer->transfer);
    if (status != 429 && status != 503)
        return;
    const char *header = http_header(answer->transfer, "Retry-After");
    Milliseconds wait = holds_parse_retry_after(header, time(NULL));
    if (wait)
        holds_add(remote->request->repositories, remote->access, status, wait);
}

static bool exchange(const Remote *remote, const RemoteGet *get, Answer *answer, Error *err)
{
    if (!allowed_check_url(remote->request->allowed, &answer->url, err) ||
        !holds_check(remote->request->repositories, remote->access, err))
        return false;
    SCOPED(TextList) headers = {0};
    list_headers(remote, get, answer, &headers);
    HttpTransport transport = make_transport(remote, answer);
    const Buffer *form = answer->left_origin ? NULL : get->form;
    const char *reading = get->head ? "HEAD" : "GET";
    HttpRequest request = {
        .method = form ? "POST" : reading,
        .url = answer->url.text,
        .headers = &headers,
        .body = form,
        .transport = &transport,
        .timeout = EXCHANGE_TIMEOUT,
        .limit = get->limit,
        .streamed = get->streamed,
        .silence = SILENCE_TIMEOUT,
    };
    answer->transfer = http_start(&request, err);
    http_transport_clear(&transport);
    if (!answer->transfer || !http_await_headers(answer->transfer, err))
        return error_wrap(err, "%s", answer->url.shown);
    note_retry_after(remote, answer);
    return true;
}

static bool is_redirect(int status)
{
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

static bool turn_to_location(Answer *answer, Error *err)
{
    SCOPED(Url) next = {0};
    if (!address_resolve(&next, &answer->url, http_header(answer->transfer, "Location"), err))
        return error_set(err, "%s redirects to an address that cannot be used: %s",
                         answer->url.shown, err->message);
    if (url_is_secure(&answer->url) && !url_is_secure(&next))
        return error_set(err, "%s redirects to %s, which is not HTTPS", answer->url.shown,
                         next.shown);
    bool left_origin = answer->left_origin || !text_equal(next.origin, answer->url.origin);
    answer_clear(answer);
    *answer = (Answer){NULL, TAKE(next), left_origin};
    return true;
}

bool remote_get(const Remote *remote, const RemoteGet *get, Answer *answer, Error *err)
{
    answer_clear(answer);
    answer->left_origin = !get->is_login && !text_equal(get->url->origin, remote->base.origin);
    if (!url_parse(&answer->url, NULL, get->url->text, err))
        return false;
    for (int redirects = 0; redirects <= REDIRECT_LIMIT; redirects++) {
        if (!exchange(remote, get, answer, err))
            return false;
        if (!is_redirect(http_status(answer->transfer)))
            return true;
        if (!turn_to_location(answer, err))
            return false;
    }
    return error_set(err, "%s redirects more than %d times", get->url->shown, REDIRECT_LIMIT);
}
