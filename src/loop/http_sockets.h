/* Drives libcurl's multi interface from the libuv loop. */
#pragma once

#include <curl/curl.h>

#include "keelson/loop/task.h"

/* CURLOPT_PRIVATE of each handle points to one of these. */
typedef struct HttpProgress {
    bool done;
    CURLcode result;
    WaitQueue changed;
    struct HttpProgress *prev, *next; /* in its pool */
} HttpProgress;

void http_sockets_open(void);
void http_sockets_close(void);
CURLM *http_sockets_multi(void);
