/* The inside of an HttpPool. */
#pragma once

#include "http_sockets.h"
#include "keelson/loop/http.h"

struct HttpPool {
    /* Those of short transfers are apart, so that they can be closed while watches go on. */
    CURLSH *brief;
    CURLSH *lasting;
    HttpProgress *transfers;
    /* When a transfer last timed out. Whatever silenced its connection has probably silenced those
     * that wait here, and each would cost a time-out of its own. */
    Milliseconds last_silence;
};

/* The process's own for NULL. */
HttpPool *http_pool_or_usual(HttpPool *pool);
void http_pool_join(HttpPool *pool, CURL *easy, bool is_lasting, HttpProgress *progress);
void http_pool_leave(HttpPool *pool, HttpProgress *progress);
void http_pool_close_usual(void);
