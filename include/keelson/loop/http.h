/* The HTTP client: libcurl on the loop. It speaks HTTP/1.1, since over HTTP/2 libcurl keeps using a
 * connection that has silently died, and it follows no redirect. */
#pragma once

#include "keelson/base/clock.h"
#include "keelson/base/text.h"

/* Certificates and keys are PEM. Empty members take libcurl's defaults. */
typedef struct {
    Buffer authority;
    Buffer certificate;
    Buffer key;
    bool insecure;
    char *proxy;
    char *connect_to; /* "::HOST:PORT", to dial another host than the URL's */
} HttpTransport;

void http_transport_clear(HttpTransport *transport);

/* Everything it points to must last until the transfer is freed. */
typedef struct {
    const char *method;
    const char *url;
    const TextList *headers; /* "Name: value" */
    const Buffer *body;
    const HttpTransport *transport;
    Milliseconds timeout; /* for the whole exchange */
    size_t limit;         /* on the body held at one time; ERROR_LIMIT past it */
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

/* Waits for the rest of the body, and moves it into `body`. */
bool http_read_all(HttpTransfer *transfer, Buffer *body, Error *err);
/* Waits for the next line and puts it in `line`, newline included. Empty means the body has ended.
 */
bool http_read_line(HttpTransfer *transfer, Buffer *line, Error *err);

/* Percent-encodes all but unreserved characters, for a path segment or a query value. */
char *http_escape(const char *text);
