/* The HTTP client: libcurl on the loop. It speaks HTTP/1.1, since over HTTP/2 libcurl keeps using a
 * connection that has silently died, and it follows no redirect. */
#pragma once

#include "keelson/base/clock.h"
#include "keelson/base/text.h"

/* Connections that are kept for reuse. None is lent to a request of another pool. */
typedef struct HttpPool HttpPool;

HttpPool *http_pool_new(void);
/* Makes the transfers that are under way fail. */
void http_pool_abort(HttpPool *pool);
/* Its transfers must have been freed. */
void http_pool_free(HttpPool *pool);

/* Certificates and keys are PEM. Empty members take libcurl's defaults. */
typedef struct {
    Buffer authority;
    Buffer certificate;
    Buffer key;
    bool insecure;
    char *proxy;
    char *connect_to; /* "::HOST:PORT", to dial another host than the URL's */
    /* Each request gets a connection of its own. libcurl would lend one that was opened with the
     * same certificate, whatever the key. */
    bool unshared;
    HttpPool *pool; /* owned; NULL for the process's own */
} HttpTransport;

/* An `authority` replaces the system's authorities; this adds them to it. */
void http_transport_trust_system(HttpTransport *transport);
void http_transport_clear(HttpTransport *transport);

/* The body must last until the transfer is freed; the rest is copied. */
typedef struct {
    const char *method;
    const char *url;
    const TextList *headers; /* "Name: value" */
    const Buffer *body;
    const HttpTransport *transport;
    Milliseconds timeout; /* for the whole exchange */
    size_t limit;         /* on the body held at one time; ERROR_LIMIT past it */
    /* The body is for http_read_some(): at `limit` the sender waits. */
    bool streamed;
    Milliseconds silence; /* if not 0, how long the exchange may stand still */
    bool lasting;         /* it stays open for long, as a watch does, on a connection of its own */
    Milliseconds header_timeout; /* if not 0, how long the headers may take */
    /* If not NULL, a deadline past which the request is not sent. It is read at the last moment, so
     * it holds for a process that was paused with the request in hand. */
    const Milliseconds *send_by;
} HttpRequest;

typedef struct HttpTransfer HttpTransfer;

HttpTransfer *http_start(const HttpRequest *request, Error *err);
/* Ends the transfer if it is still under way. */
void http_free(HttpTransfer *transfer);
DEFINE_AUTO(HttpTransfer, http_free)

/* Waits for the status line and headers. Trouble on the network is ERROR_UNAVAILABLE. */
bool http_await_headers(HttpTransfer *transfer, Error *err);
int http_status(const HttpTransfer *transfer);
/* Borrowed until the next call; "" if absent. */
const char *http_header(const HttpTransfer *transfer, const char *name);
/* Adds the value of each header of that name. */
void http_list_headers(const HttpTransfer *transfer, const char *name, TextList *values);

/* Waits for the rest of the body, and moves it into `body`. */
bool http_read_all(HttpTransfer *transfer, Buffer *body, Error *err);
/* Waits for the next line and puts it in `line`, newline included. Empty means the body has ended.
 */
bool http_read_line(HttpTransfer *transfer, Buffer *line, Error *err);
/* Waits for more of a streamed body and puts it in `part`. Empty means the body has ended. */
bool http_read_some(HttpTransfer *transfer, Buffer *part, Error *err);

/* Closes the connections that are kept for reuse, unless a transfer that is not lasting is open.
 * `pool` is NULL for the process's own. */
void http_close_idle(HttpPool *pool);

/* Percent-encodes all but unreserved characters, for a path segment or a query value. */
char *http_escape(const char *text);
char *http_unescape(const char *text, size_t length);
