#include "http_transport.h"

#include <string.h>

#include "keelson/base/file.h"
#include "proxy_rules.h"

enum {
    AUTHORITIES_LIMIT = 4 << 20
};

static const char *system_authorities(void)
{
    const char *named = getenv("SSL_CERT_FILE");
    return text_is_empty(named) ? curl_version_info(CURLVERSION_NOW)->cainfo : named;
}

void http_transport_trust_system(HttpTransport *transport)
{
    if (!transport->authority.length || !system_authorities())
        return;
    buffer_append_byte(&transport->authority, '\n');
    file_read(&transport->authority, system_authorities(), AUTHORITIES_LIMIT, NULL);
}

void http_transport_clear(HttpTransport *transport)
{
    buffer_clear(&transport->authority);
    buffer_clear(&transport->certificate);
    buffer_clear(&transport->key);
    free(transport->proxy);
    free(transport->connect_to);
    http_pool_free(transport->pool);
    *transport = (HttpTransport){0};
}

static void set_blob(CURL *easy, CURLoption option, const Buffer *pem)
{
    if (pem->length)
        curl_easy_setopt(easy, option,
                         &((struct curl_blob){pem->data, pem->length, CURL_BLOB_COPY}));
}

/* The environment's rules are about the host that is dialled, which need not be the URL's. */
static const char *choose_proxy(const HttpTransport *transport, const char *url)
{
    if (transport->proxy)
        return transport->proxy;
    AUTO(char) dialled = transport->connect_to
                             ? text_format("https://%s", transport->connect_to + strlen("::"))
                             : text_copy(url);
    SCOPED(Url) parsed = {0};
    return url_parse(&parsed, NULL, dialled, NULL) ? proxy_from_environment(&parsed) : NULL;
}

/* As for Go, a SOCKS proxy resolves the name, and an HTTP proxy is on port 80 by default. */
static void set_proxy(CURL *easy, const char *proxy)
{
    AUTO(char) address = text_starts_with(proxy, "socks5://")
                             ? text_format("socks5h%s", proxy + strlen("socks5"))
                             : text_copy(proxy);
    curl_easy_setopt(easy, CURLOPT_PROXY, address);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    if (text_starts_with(proxy, "http://") || !strstr(proxy, "://"))
        curl_easy_setopt(easy, CURLOPT_PROXYPORT, 80L);
}

struct curl_slist *http_transport_apply(const HttpTransport *transport, const char *url, CURL *easy)
{
    static const HttpTransport plain = {0};
    transport = transport ? transport : &plain;
    const char *proxy = choose_proxy(transport, url);
    set_proxy(easy, proxy ? proxy : "");
    if (proxy)
        set_blob(easy, CURLOPT_PROXY_CAINFO_BLOB, &transport->authority);
    set_blob(easy, CURLOPT_CAINFO_BLOB, &transport->authority);
    set_blob(easy, CURLOPT_SSLCERT_BLOB, &transport->certificate);
    set_blob(easy, CURLOPT_SSLKEY_BLOB, &transport->key);
    if (transport->authority.length) {
        /* A given authority replaces the system's. */
        curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    } else if (system_authorities()) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, system_authorities());
        curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, system_authorities());
    }
    /* Kept, the system's authorities would add a tenth to the idle daemon. */
    curl_easy_setopt(easy, CURLOPT_CA_CACHE_TIMEOUT, 0L);
    if (transport->unshared) {
        curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
        /* libcurl parses the system's file once, not for each connection, if it has no folder. */
        if (system_authorities())
            curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, transport->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, transport->insecure ? 0L : 2L);
    struct curl_slist *connect_to =
        transport->connect_to ? curl_slist_append(NULL, transport->connect_to) : NULL;
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, connect_to);
    return connect_to;
}
