#include "http_pool.h"

#include <utlist.h>

static HttpPool usual;

HttpPool *http_pool_new(void)
{
    return NEW(HttpPool);
}

HttpPool *http_pool_or_usual(HttpPool *pool)
{
    return pool ? pool : &usual;
}

static CURLSH *open_share(CURLSH **share)
{
    if (*share)
        return *share;
    *share = curl_share_init();
    if (!*share || curl_share_setopt(*share, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT) != CURLSHE_OK)
        memory_exhausted();
    return *share;
}

static void close_share(CURLSH **share)
{
    if (*share && curl_share_cleanup(*share) == CURLSHE_OK)
        *share = NULL;
}

void http_pool_join(HttpPool *pool, CURL *easy, bool is_lasting, HttpProgress *progress)
{
    DL_APPEND(pool->transfers, progress);
    curl_easy_setopt(easy, CURLOPT_SHARE, open_share(is_lasting ? &pool->lasting : &pool->brief));
    /* A resumed session would carry one login's certificate over to another. */
    curl_easy_setopt(easy, CURLOPT_SSL_SESSIONID_CACHE, (long)(pool == &usual));
    if (pool->last_silence)
        curl_easy_setopt(easy, CURLOPT_MAXLIFETIME_CONN,
                         1 + (long)((clock_now() - pool->last_silence) / SECONDS(1)));
}

void http_pool_leave(HttpPool *pool, HttpProgress *progress)
{
    DL_DELETE(pool->transfers, progress);
}

void http_pool_abort(HttpPool *pool)
{
    for (HttpProgress *each = pool->transfers; each; each = each->next) {
        if (each->done)
            continue;
        each->done = true;
        each->result = CURLE_ABORTED_BY_CALLBACK;
        wait_queue_wake(&each->changed);
    }
}

void http_close_idle(HttpPool *pool)
{
    close_share(&http_pool_or_usual(pool)->brief);
}

void http_pool_close_usual(void)
{
    close_share(&usual.brief);
    close_share(&usual.lasting);
}

void http_pool_free(HttpPool *pool)
{
    if (!pool)
        return;
    close_share(&pool->brief);
    close_share(&pool->lasting);
    free(pool);
}
