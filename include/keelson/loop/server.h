/* A small HTTP server on the loop, for probes and metrics. It answers GET and HEAD with plain text.
 */
#pragma once

#include "keelson/base/buffer.h"
#include "keelson/base/error.h"

typedef struct Server Server;

/* Fills `body` and returns the status code. It runs outside any task, so it must not wait. */
typedef unsigned ServerHandler(const char *path, Buffer *body, void *argument);

/* `address` is "IP:PORT", "[IP]:PORT", "localhost:PORT", or ":PORT" for every interface. */
Server *server_start(const char *address, ServerHandler *handler, void *argument, Error *err);
int server_port(const Server *server);
void server_free(Server *server);
DEFINE_AUTO(Server, server_free)
