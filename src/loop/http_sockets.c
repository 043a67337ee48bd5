#include "http_sockets.h"

#include <uv.h>

#include "http_pool.h"

enum {
    /* Connections kept for reuse until the daemon is idle. Each costs about 100 KB. */
    CONNECTION_CACHE = 80,
};

typedef struct {
    uv_poll_t poll;
    curl_socket_t descriptor;
} Socket;

static CURLM *multi;
static uv_timer_t timer;

static void drive(curl_socket_t descriptor, int events)
{
    int count = 0;
    curl_multi_socket_action(multi, descriptor, events, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &count));) {
        char *data = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &data);
        HttpProgress *progress = (HttpProgress *)data;
        progress->done = true;
        progress->result = message->data.result;
        wait_queue_wake(&progress->changed);
    }
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    /* libcurl is left to find an error itself: told of one, it cannot say what it was. */
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    drive(((Socket *)poll)->descriptor, (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                                            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(uv_timer_t *handle)
{
    (void)handle;
    drive(CURL_SOCKET_TIMEOUT, 0);
}

static void free_socket(uv_handle_t *handle)
{
    free(handle);
}

static int watch_socket(CURL *easy, curl_socket_t descriptor, int wanted, void *unused, void *known)
{
    (void)easy;
    (void)unused;
    Socket *socket = known;
    if (wanted == CURL_POLL_REMOVE) {
        if (socket)
            uv_close((uv_handle_t *)socket, free_socket);
        return 0;
    }
    if (!socket) {
        socket = NEW(Socket);
        socket->descriptor = descriptor;
        uv_poll_init_socket(uv_default_loop(), &socket->poll, descriptor);
        socket->poll.data = &multi; /* marks it as one of libcurl's */
        curl_multi_assign(multi, descriptor, socket);
    }
    int events =
        (wanted & CURL_POLL_IN ? UV_READABLE : 0) | (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0);
    uv_poll_start(&socket->poll, events, on_poll);
    return 0;
}

static int set_timer(CURLM *handle, long milliseconds, void *unused)
{
    (void)handle;
    (void)unused;
    if (milliseconds < 0)
        uv_timer_stop(&timer);
    else
        uv_timer_start(&timer, on_timer, (uint64_t)milliseconds, 0);
    return 0;
}

void http_sockets_open(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(multi = curl_multi_init()))
        memory_exhausted();
    uv_timer_init(uv_default_loop(), &timer);
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)CONNECTION_CACHE);
}

static void stop_watching(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (handle->data == &multi && !uv_is_closing(handle))
        uv_close(handle, free_socket);
}

void http_sockets_close(void)
{
    http_pool_close_usual();
    curl_multi_cleanup(TAKE(multi));
    /* libcurl 8.14 has now closed, without a word, the connections that it was still shutting down.
     * libuv aborts if it is left to poll one. */
    uv_walk(uv_default_loop(), stop_watching, NULL);
    uv_close((uv_handle_t *)&timer, NULL);
    curl_global_cleanup();
}

CURLM *http_sockets_multi(void)
{
    return multi;
}
