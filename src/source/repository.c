#include "keelson/source/repository.h"

#include <string.h>

#include "cosign.h"
#include "index.h"
#include "keelson/source/allowed.h"
#include "registry.h"
#include "registry_tags.h"
#include "remote_chart.h"
#include "signatures.h"

char *repository_origin(const Json *wanted)
{
    char *origin = text_copy(json_text(wanted, "url"));
    *strchrnul(origin, '?') = '\0';
    while (text_ends_with(origin, "/"))
        origin[strlen(origin) - 1] = '\0';
    return origin;
}

static bool locate_in_registry(RemoteChart *chart, Remote *registry, Error *err)
{
    if (!remote_take_turn(registry, false, err))
        return false;
    bool located = registry_locate(registry, &chart->location, err);
    if (located && chart->keys)
        located = signatures_verify(registry, chart->keys, &chart->location, err);
    return remote_end_turn(registry, located, err);
}

/* A digest in the spec wins over one in the entry's URL, and that over the entry's own. */
static bool follow_to_registry(RemoteChart *chart, Error *err)
{
    SCOPED(Location) entry = TAKE(chart->location);
    Json *wanted = entry.in_registry;
    const char *pinned = json_text(chart->remote.wanted, "digest");
    if (!*json_text(wanted, "version"))
        json_set_text(wanted, "version", entry.version);
    if (*pinned)
        json_set_text(wanted, "digest", pinned);
    Digest named = {0};
    if (*json_text(wanted, "digest") && !location_parse_digest(&named, json_text(wanted, "digest")))
        return error_set(err, "the index's URL for version %s has no SHA-256 digest",
                         entry.version);
    json_set_text(wanted, "digest", named.text);

    if (!remote_open_registry(&chart->registry, &chart->remote, wanted, err) ||
        !locate_in_registry(chart, &chart->registry, err))
        return false;
    text_replace(&chart->location.version, entry.version);
    return *named.text || !*entry.digest.text ||
           registry_has_digest(&chart->location, entry.digest.text) ||
           error_set_kind(err, ERROR_INVALID,
                          "version %s has the digest %s in its registry, not %s as in the index. "
                          "If the index is stale, set spec.chart.repository.digest",
                          entry.version, chart->location.digest.text, entry.digest.text);
}

static bool learn_digest(RemoteChart *chart, Error *err)
{
    const char *pinned = json_text(chart->remote.wanted, "digest");
    const Location *location = &chart->location;
    if (!remote_chart_transfer(chart, err))
        return false;
    if (*pinned && !text_equal(pinned, location->digest.text))
        return error_set_kind(err, ERROR_INVALID,
                              "no version in range has the digest %s; that of %s is %s", pinned,
                              location->version, location->digest.text);
    index_remember_digest(&chart->remote, location->digest);
    remote_chart_keep(chart);
    return true;
}

static bool locate(RemoteChart *chart, Error *err)
{
    if (chart->remote.is_registry)
        return locate_in_registry(chart, &chart->remote, err);
    if (!index_locate(&chart->remote, &chart->location, err))
        return false;
    if (chart->location.in_registry)
        return follow_to_registry(chart, err);
    if (chart->keys)
        return error_set_kind(err, ERROR_INVALID,
                              "version %s is not in an OCI registry, so it has no cosign signature "
                              "for verify to check",
                              chart->location.version);
    if (!allowed_check_url(chart->request.allowed, &chart->location.url, err))
        return false;
    return *chart->location.digest.text || learn_digest(chart, err);
}

static bool read_keys(RemoteChart *chart, const SourceScope *scope, Error *err)
{
    const Json *verify = json_at(chart->request.wanted, "verify");
    if (!verify)
        return true;
    const char *name = json_text(verify, "secretRef", "name");
    if (!*name)
        return error_set_kind(err, ERROR_INVALID, "spec.chart.repository.verify names no Secret");
    AUTO(Json) secret = source_read_object(scope, "Secret", name, err);
    if (!secret)
        return error_wrap(err, "spec.chart.repository.verify");
    chart->keys = cosign_read_keys(secret, err);
    return chart->keys || error_wrap(err, "Secret %s/%s", scope->namespace, name);
}

RemoteChart *repository_open(const RepositoryRequest *request, const SourceScope *scope, Error *err)
{
    AUTO(char) origin = repository_origin(request->wanted);
    AUTO(RemoteChart) chart = NEW(RemoteChart);
    chart->request = *request;
    chart->title = text_format("chart %s in %s", json_text(request->wanted, "name"), origin);
    chart->locate = locate;
    if (read_keys(chart, scope, err) &&
        remote_open(&chart->remote, &chart->request, scope, chart->keys, err))
        return TAKE(chart);
    return NULL;
}

static bool list_versions(Remote *remote, TextList *versions, Error *err)
{
    if (!remote->is_registry)
        return index_list_versions(remote, versions, err);
    if (!remote_take_turn(remote, false, err))
        return false;
    bool listed = registry_list_versions(remote, NULL, versions, err);
    return remote_end_turn(remote, listed, err);
}

bool repository_list_versions(const RepositoryRequest *request, const SourceScope *scope,
                              TextList *versions, Error *err)
{
    AUTO(RemoteChart) chart = repository_open(request, scope, err);
    if (!chart)
        return false;
    return list_versions(&chart->remote, versions, err) || remote_chart_blame(chart, err);
}
