/* Drives libcurl's multi interface from the libuv loop. */
#pragma once

#include <curl/curl.h>

#include "keelson/loop/task.h"

/* CURLOPT_PRIVATE of each handle points to one of these. */
typedef struct {
    bool done;
    CURLcode result;
    WaitQueue changed;
} HttpProgress;

void http_sockets_open(void);
void http_sockets_close(void);
CURLM *http_sockets_multi(void);
/* The connections of short transfers, apart so that they can be closed together. */
CURLSH *http_sockets_pool(void);
