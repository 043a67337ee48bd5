#include "remote.h"

#include <string.h>

#include "address.h"
#include "keelson/source/allowed.h"

#define EXCHANGE_TIMEOUT MINUTES(2)
#define SILENCE_TIMEOUT SECONDS(20)

enum {
    REDIRECT_LIMIT = 10
};

static const struct {
    int status;
    const char *advice;
} advice[] = {
    {401, "it wants a login, or another one. Check the Secret in secretRef"},
    {403, "access is denied. Check the Secret in secretRef"},
    {404, "nothing is there. Check the url, name and version"},
    {429, "too many requests. A longer spec.interval makes fewer"},
};

static bool read_secret(Remote *remote, const SourceScope *scope, Error *err)
{
    const char *name = json_text(remote->request->wanted, "secretRef", "name");
    if (!*name)
        return true;
    AUTO(Json) secret = source_read_object(scope, "Secret", name, err);
    if (!secret)
        return false;
    const char *host = strrchr(remote->base.origin, '/') + 1;
    return credentials_read(&remote->credentials, secret, host, err) ||
           error_wrap(err, "Secret %s/%s", scope->namespace, name);
}

static void note_secret(const Remote *remote, const char *value)
{
    if (value)
        remote->request->note_secret(remote->request->secrets, value);
}

bool remote_open(Remote *remote, const RepositoryRequest *request, const SourceScope *scope,
                 Error *err)
{
    const char *address = json_text(request->wanted, "url");
    bool secure = !json_is_true(request->wanted, "plainHTTP");
    remote->request = request;
    remote->is_registry = address_is_registry(address);
    if (!address_parse(&remote->base, address, secure, err))
        return error_wrap(err, "spec.chart.repository.url");
    if (!read_secret(remote, scope, err))
        return false;
    note_secret(remote, remote->credentials.password);
    note_secret(remote, remote->credentials.basic);
    /* A registry says how it wants the login. */
    if (!remote->is_registry)
        remote_authorize(remote, "Basic", remote->credentials.basic);
    /* No public authority vouches for loopback, so without one from the Secret TLS cannot work. */
    else if (url_is_loopback(&remote->base) && !remote->credentials.authority.length)
        return address_parse(&remote->base, address, false, err);
    return true;
}

void remote_clear(Remote *remote)
{
    url_clear(&remote->base);
    credentials_clear(&remote->credentials);
    free(TAKE(remote->authorization));
}

void remote_authorize(Remote *remote, const char *scheme, const char *credential)
{
    note_secret(remote, credential);
    free(remote->authorization);
    remote->authorization = credential ? text_format("%s %s", scheme, credential) : NULL;
}

void answer_clear(Answer *answer)
{
    http_free(answer->transfer);
    url_clear(&answer->url);
    *answer = (Answer){0};
}

static void copy_pem(Buffer *copy, const Buffer *pem)
{
    buffer_append(copy, buffer_text(pem), pem->length);
}

static HttpTransport make_transport(const Remote *remote, const Answer *answer)
{
    HttpTransport transport = {.unshared = true};
    copy_pem(&transport.authority, &remote->credentials.authority);
    if (!text_equal(answer->url.origin, remote->base.origin))
        http_transport_trust_system(&transport);
    if (!answer->left_origin) {
        copy_pem(&transport.certificate, &remote->credentials.certificate);
        copy_pem(&transport.key, &remote->credentials.key);
    }
    /* libcurl reads the other proxy variables in either case, but this one only in lower case. */
    if (!url_is_secure(&answer->url) && !getenv("http_proxy"))
        transport.proxy = text_copy(getenv("HTTP_PROXY"));
    return transport;
}

static void list_headers(const Remote *remote, const RemoteGet *get, const Answer *answer,
                         TextList *headers)
{
    if (get->header)
        text_list_add(headers, get->header);
    if (get->streamed)
        text_list_add(headers, "Accept-Encoding: gzip");
    if (answer->left_origin)
        return;
    if (get->is_login && remote->credentials.basic)
        VECTOR_PUSH(headers, text_format("Authorization: Basic %s", remote->credentials.basic));
    else if (!get->is_login && remote->authorization)
        VECTOR_PUSH(headers, text_format("Authorization: %s", remote->authorization));
}

static bool exchange(const Remote *remote, const RemoteGet *get, Answer *answer, Error *err)
{
    if (!allowed_check_url(remote->request->allowed, &answer->url, err))
        return false;
    SCOPED(TextList) headers = {0};
    list_headers(remote, get, answer, &headers);
    HttpTransport transport = make_transport(remote, answer);
    answer->transfer = http_start(&(HttpRequest){"GET", answer->url.text, &headers, NULL,
                                                 &transport, EXCHANGE_TIMEOUT, get->limit,
                                                 get->streamed, .silence = SILENCE_TIMEOUT},
                                  err);
    http_transport_clear(&transport);
    return (answer->transfer && http_await_headers(answer->transfer, err)) ||
           error_wrap(err, "%s", answer->url.shown);
}

static bool is_redirect(int status)
{
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

static bool turn_to_location(Answer *answer, Error *err)
{
    SCOPED(Url) next = {0};
    if (!url_parse(&next, &answer->url, http_header(answer->transfer, "Location"), err))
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

bool answer_check(const Answer *answer, Error *err)
{
    int status = http_status(answer->transfer);
    if (status == 200)
        return true;
    const char *meaning = "trying again later";
    for (size_t i = 0; i < LENGTH(advice); i++)
        if (advice[i].status == status)
            meaning = advice[i].advice;
    if (answer->left_origin && (status == 401 || status == 403))
        meaning = "it is not the repository's own server, so it is not given the credentials";
    return error_set(err, "%s answers %d: %s", answer->url.shown, status, meaning);
}

bool answer_read(const Answer *answer, Buffer *body, Error *err)
{
    return answer_check(answer, err) &&
           (http_read_all(answer->transfer, body, err) || error_wrap(err, "%s", answer->url.shown));
}

Json *answer_read_json(const Answer *answer, Error *err)
{
    SCOPED(Buffer) body = {0};
    if (!answer_read(answer, &body, err))
        return NULL;
    Json *json = json_parse_untrusted(&body, &(size_t){0}, NULL);
    if (!json)
        error_set(err, "%s does not answer with JSON", answer->url.shown);
    return json;
}
