#include "keelson/source/repository.h"

#include <string.h>

#include "index.h"
#include "keelson/base/chart_parts.h"
#include "keelson/source/allowed.h"
#include "registry.h"
#include "registry_auth.h"

enum {
    SEARCH_LIMIT = 8
};

struct RemoteChart {
    RepositoryRequest request;
    Remote remote;
    Location location;
    Buffer archive; /* if it had to be downloaded to learn its digest */
};

char *repository_origin(const Json *wanted)
{
    char *origin = text_copy(json_text(wanted, "url"));
    while (text_ends_with(origin, "/"))
        origin[strlen(origin) - 1] = '\0';
    return origin;
}

static bool blame(const RemoteChart *chart, Error *err)
{
    if (err->kind == ERROR_FAILED || err->kind == ERROR_UNAVAILABLE)
        err->kind = ERROR_NOT_FOUND;
    if (err->kind == ERROR_LIMIT)
        err->kind = ERROR_INVALID;
    AUTO(char) origin = repository_origin(chart->request.wanted);
    return error_wrap(err, "chart %s in %s", json_text(chart->request.wanted, "name"), origin);
}

static bool download(RemoteChart *chart, Error *err)
{
    RemoteGet get = {&chart->location.url, .limit = CHART_ARCHIVE_LIMIT};
    SCOPED(Answer) answer = {0};
    bool answered = chart->remote.is_registry ? registry_get(&chart->remote, &get, &answer, err)
                                              : remote_get(&chart->remote, &get, &answer, err);
    return answered && answer_read(&answer, &chart->archive, err);
}

static Digest digest_of_archive(const RemoteChart *chart)
{
    return digest_of(buffer_text(&chart->archive), chart->archive.length);
}

static bool locate(RemoteChart *chart, Error *err)
{
    if (chart->remote.is_registry)
        return registry_locate(&chart->remote, &chart->location, err);
    if (!index_locate(&chart->remote, &chart->location, err) ||
        !allowed_check_url(chart->request.allowed, &chart->location.url, err))
        return false;
    if (*chart->location.digest.text)
        return true;
    if (!download(chart, err))
        return false;
    chart->location.digest = digest_of_archive(chart);
    index_remember_digest(&chart->remote, chart->location.digest);
    return true;
}

static bool locate_in_turn(RemoteChart *chart, Error *err)
{
    Repositories *repositories = chart->request.repositories;
    while (repositories->searches >= SEARCH_LIMIT)
        if (!wait_queue_wait(&repositories->search_ended, NEVER, err))
            return false;
    repositories->searches++;
    bool found = locate(chart, err);
    repositories->searches--;
    wait_queue_wake_one(&repositories->search_ended);
    return found;
}

RemoteChart *repository_find(const RepositoryRequest *request, const SourceScope *scope, Error *err)
{
    AUTO(RemoteChart) chart = NEW(RemoteChart);
    chart->request = *request;
    if (!remote_open(&chart->remote, &chart->request, scope, err)) {
        if (err->kind == ERROR_FAILED)
            err->kind = ERROR_NOT_FOUND;
        return NULL;
    }
    return locate_in_turn(chart, err) || blame(chart, err) ? TAKE(chart) : NULL;
}

Digest remote_chart_digest(const RemoteChart *chart)
{
    return chart->location.digest;
}

bool remote_chart_download(RemoteChart *chart, Buffer *archive, Error *err)
{
    if (!chart->archive.length && !download(chart, err))
        return blame(chart, err);
    Digest digest = digest_of_archive(chart);
    if (!text_equal(digest.text, chart->location.digest.text)) {
        repositories_forget(chart->request.repositories, chart->request.asker);
        error_set_kind(err, ERROR_INVALID, "%s has the digest %s, not %s",
                       chart->location.url.shown, digest.text, chart->location.digest.text);
        return blame(chart, err);
    }
    buffer_clear(archive);
    *archive = TAKE(chart->archive);
    return true;
}

void remote_chart_free(RemoteChart *chart)
{
    if (!chart)
        return;
    remote_clear(&chart->remote);
    url_clear(&chart->location.url);
    buffer_clear(&chart->archive);
    free(chart);
}
