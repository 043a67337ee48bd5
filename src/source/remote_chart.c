#include "remote_chart.h"

#include "answer_cache.h"
#include "index_search.h"
#include "keelson/base/chart_parts.h"
#include "registry_auth.h"

#define WARM_SUBJECT "warm"
#define WARM_INTERVAL MINUTES(60)

void remote_chart_free(RemoteChart *chart)
{
    if (!chart)
        return;
    free(chart->title);
    free(chart->outage);
    remote_clear(&chart->remote);
    remote_clear(&chart->registry);
    json_free(chart->keys);
    json_free(chart->flux);
    location_clear(&chart->location);
    buffer_clear(&chart->archive);
    free(chart);
}

bool remote_chart_blame(const RemoteChart *chart, Error *err)
{
    if (err->kind == ERROR_LIMIT)
        err->kind = ERROR_INVALID;
    return error_wrap(err, "%s", chart->title);
}

bool remote_chart_find(RemoteChart *chart, Error *err)
{
    return chart->locate(chart, err) || remote_chart_blame(chart, err);
}

Digest remote_chart_digest(const RemoteChart *chart)
{
    return chart->location.digest;
}

const char *remote_chart_version(const RemoteChart *chart)
{
    return chart->location.version ? chart->location.version : "";
}

const char *remote_chart_newest(const RemoteChart *chart)
{
    return text_is_empty(chart->location.newest) ? remote_chart_version(chart)
                                                 : chart->location.newest;
}

static bool read_archive(Remote *server, const Url *url, Buffer *archive, Error *err)
{
    RemoteGet get = {.url = url, .limit = INDEX_PART_SIZE, .streamed = true};
    SCOPED(Answer) answer = {0};
    if (!(server->is_registry ? registry_get(server, &get, &answer, err)
                              : remote_get(server, &get, &answer, err)) ||
        !answer_read_past(&answer, TURN_SMALL_LIMIT, archive, err))
        return false;
    if (archive->length <= TURN_SMALL_LIMIT)
        return true;
    if (!turn_grow(&server->turn, err) ||
        !answer_read_past(&answer, CHART_ARCHIVE_LIMIT, archive, err))
        return false;
    return archive->length <= CHART_ARCHIVE_LIMIT ||
           error_set_kind(err, ERROR_LIMIT, "%s is larger than the limit of %d MiB", url->shown,
                          CHART_ARCHIVE_LIMIT >> 20);
}

/* Whoever writes an artifact's status can name another's URL, and is not to learn its digest. */
static bool refuse_digest(const RemoteChart *chart, Digest actual, Error *err)
{
    const Location *location = &chart->location;
    repositories_forget(chart->request.repositories, chart->request.asker);
    if (chart->flux)
        return error_set_kind(err, ERROR_INVALID, "%s does not have the digest %s",
                              location->url.shown, location->digest.text);
    return error_set_kind(err, ERROR_INVALID, "%s has the digest %s, not %s", location->url.shown,
                          actual.text, location->digest.text);
}

bool remote_chart_transfer(RemoteChart *chart, Error *err)
{
    Remote *server = chart->registry.request ? &chart->registry : &chart->remote;
    Location *location = &chart->location;
    SCOPED(Buffer) archive = {0};
    if (!remote_take_turn(server, false, err))
        return false;
    bool is_read = read_archive(server, &location->url, &archive, err);
    if (!remote_end_turn(server, is_read, err))
        return false;
    Digest digest = digest_of(buffer_text(&archive), archive.length);
    if (*location->digest.text && !text_equal(digest.text, location->digest.text))
        return refuse_digest(chart, digest, err);
    location->digest = digest;
    chart->archive = TAKE(archive);
    return true;
}

void remote_chart_keep(RemoteChart *chart)
{
    if (cache_put(&chart->remote.cache, &chart->archive))
        buffer_clear(&chart->archive);
}

bool remote_chart_is_at_hand(const RemoteChart *chart)
{
    return chart->archive.length || cache_has(&chart->remote.cache, chart->location.digest);
}

bool remote_chart_fetch(RemoteChart *chart, Error *err)
{
    if (remote_chart_is_at_hand(chart))
        return true;
    if (!remote_chart_transfer(chart, err))
        return remote_chart_blame(chart, err);
    remote_chart_keep(chart);
    return true;
}

void remote_chart_warm(RemoteChart *chart)
{
    if (!chart->remote.cache.folder || remote_chart_is_at_hand(chart))
        return;
    AUTO(Json) cached = answer_cache_get(&chart->request, WARM_SUBJECT);
    if (clock_now() < json_integer(cached, "notBefore"))
        return;
    SCOPED(Error) ignored = {0};
    remote_chart_fetch(chart, &ignored);
    json_set(cached, "notBefore", json_number(clock_now() + WARM_INTERVAL));
    answer_cache_put(&chart->request, WARM_SUBJECT, cached);
}

bool remote_chart_download(RemoteChart *chart, Buffer *archive, Error *err)
{
    if (!chart->archive.length) {
        if (cache_get(&chart->remote.cache, chart->location.digest, archive))
            return true;
        if (chart->outage)
            return error_set_kind(err, ERROR_UNAVAILABLE,
                                  "the deployed chart is not in the cache, and its source cannot "
                                  "be asked: %s",
                                  chart->outage);
        if (!remote_chart_transfer(chart, err))
            return remote_chart_blame(chart, err);
        cache_put(&chart->remote.cache, &chart->archive);
    }
    buffer_clear(archive);
    *archive = TAKE(chart->archive);
    return true;
}

void remote_chart_assume(RemoteChart *chart, const char *digest, const char *outage)
{
    text_replace(&chart->outage, outage);
    location_clear(&chart->location);
    buffer_clear(&chart->archive);
    location_parse_digest(&chart->location.digest, digest);
}
