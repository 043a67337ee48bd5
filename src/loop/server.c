#include "keelson/loop/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "keelson/base/text.h"

enum {
    CONNECTION_LIMIT = 128,
    IDLE_SECONDS = 10,
};

struct Server {
    struct MHD_Daemon *daemon;
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
    ServerHandler *handler;
    void *argument;
};

static enum MHD_Result answer(void *argument, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version __attribute__((unused)),
                              const char *upload __attribute__((unused)),
                              size_t *upload_size __attribute__((unused)),
                              void **state __attribute__((unused)))
{
    Server *server = argument;
    SCOPED(Buffer) body = {0};
    unsigned status = MHD_HTTP_METHOD_NOT_ALLOWED;
    if (text_equal(method, "GET") || text_equal(method, "HEAD"))
        status = server->handler(path, &body, server->argument);

    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.length, body.data, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static void serve(uv_timer_t *timer)
{
    Server *server = timer->data;
    MHD_UNSIGNED_LONG_LONG delay = 0;
    MHD_run(server->daemon);
    if (MHD_get_timeout(server->daemon, &delay) == MHD_YES)
        uv_timer_start(timer, serve, delay, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    serve(&((Server *)poll->data)->timer);
}

static int listen_at(const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return -errno;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(descriptor, CONNECTION_LIMIT) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    return -cause;
}

static int open_socket(const char *address, Error *err)
{
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : "";
    if (!*port || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > UINT16_MAX) {
        error_set(err, "\"%s\" is not ADDRESS:PORT", address);
        return -1;
    }
    int brackets = *address == '[';
    AUTO(char) host =
        text_format("%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    int status = getaddrinfo(*host ? host : NULL, port, &hints, &found);
    if (status != 0) {
        error_set(err, "listening on %s: %s", address, gai_strerror(status));
        return -1;
    }
    int descriptor = listen_at(found);
    freeaddrinfo(found);
    if (descriptor < 0)
        error_set(err, "listening on %s: %s", address, strerror(-descriptor));
    return descriptor;
}

Server *server_start(const char *address, ServerHandler *handler, void *argument, Error *err)
{
    int descriptor = open_socket(address, err);
    if (descriptor < 0)
        return NULL;
    Server *server = NEW(Server);
    *server = (Server){.handler = handler, .argument = argument, .open_handles = 2};
    server->daemon =
        MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, server, MHD_OPTION_LISTEN_SOCKET,
                         descriptor, MHD_OPTION_CONNECTION_LIMIT, CONNECTION_LIMIT,
                         MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon) {
        free(server);
        error_set(err, "the HTTP server on %s did not start", address);
        return NULL;
    }
    int events = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    uv_poll_init(uv_default_loop(), &server->poll, events);
    uv_timer_init(uv_default_loop(), &server->timer);
    server->poll.data = server->timer.data = server;
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    return server;
}

int server_port(const Server *server)
{
    return MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

static void on_closed(uv_handle_t *handle)
{
    Server *server = handle->data;
    if (--server->open_handles == 0)
        free(server);
}

void server_free(Server *server)
{
    if (!server)
        return;
    uv_close((uv_handle_t *)&server->poll, on_closed);
    uv_close((uv_handle_t *)&server->timer, on_closed);
    MHD_stop_daemon(server->daemon);
}
