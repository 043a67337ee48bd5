/* A cached answer here is {"condition": the header that asks for changes only, "entry": what the
 * search gave, "digest": the archive's, where the entry does not tell}. */
#include "index.h"

#include <string.h>

#include "address.h"
#include "answer_cache.h"
#include "exchange.h"
#include "index_search.h"
#include "keelson/base/semver.h"

#define LIST_SUBJECT "versions"

enum {
    ETAG_LIMIT = 256
};

static bool check_range(const char *range, Error *err)
{
    bool inside = false;
    return !*range || semver_in_range(&(Semver){0}, range, &inside, err) ||
           error_wrap(err, "spec.chart.repository.version");
}

/* Last-Modified is not used: it counts in seconds, and would hide a second change within one. */
static void note_condition(Json *cached, const Answer *answer)
{
    const char *etag = http_header(answer->transfer, "ETag");
    AUTO(char) condition =
        *etag && strlen(etag) <= ETAG_LIMIT ? text_format("If-None-Match: %s", etag) : NULL;
    json_set_text(cached, "condition", condition);
}

/* As in Helm, a relative URL gets the query of the repository's, which may be a login. */
static bool resolve(const Remote *remote, const char *reference, Url *url, Error *err)
{
    if (!address_resolve(url, &remote->base, reference, err))
        return false;
    bool is_absolute = text_starts_with(reference + strcspn(reference, ":/?"), "://");
    if (!*remote->query || is_absolute || !text_equal(url->origin, remote->base.origin))
        return true;
    AUTO(char) text = text_format("%s%s", url->shown, remote->query);
    return address_resolve(url, NULL, text, err);
}

static bool refresh(Remote *remote, const Json *query, Json *cached, Error *err)
{
    SCOPED(Url) url = {0};
    SCOPED(Answer) answer = {0};
    RemoteGet get = {
        .url = &url,
        .header = *json_text(cached, "condition") ? json_text(cached, "condition") : NULL,
        .limit = INDEX_PART_SIZE,
        .streamed = true,
        .may_compress = true,
    };
    if (!resolve(remote, "index.yaml", &url, err) || !remote_get(remote, &get, &answer, err))
        return false;
    if (get.header && http_status(answer.transfer) == 304)
        return true;

    Json *entry = index_search(&answer, &remote->turn, query, err);
    if (!entry)
        return false;
    if (!json_equal(entry, json_at(cached, "entry")))
        json_remove(cached, "digest");
    json_set(cached, "entry", entry);
    note_condition(cached, &answer);
    return true;
}

/* Gives the subject's cached answer, brought up to date. */
static Json *ask(Remote *remote, const char *subject, const Json *query, Error *err)
{
    AUTO(Json) cached = answer_cache_get(remote->request, subject);
    if (!remote_take_turn(remote, true, err))
        return NULL;
    bool refreshed = refresh(remote, query, cached, err);
    if (!remote_end_turn(remote, refreshed, err)) {
        /* A server without an index has not said that it lacks the chart. */
        if (err->kind == ERROR_NOT_FOUND)
            err->kind = ERROR_FAILED;
        return NULL;
    }
    answer_cache_put(remote->request, subject, cached);
    return TAKE(cached);
}

void repositories_expect(Repositories *repositories, const Json *wanted)
{
    const char *version = json_text(wanted, "version");
    AUTO(char) origin = repository_origin(wanted);
    if (!semver_parse(&(Semver){0}, version, NULL) || json_at(wanted, "digest"))
        return;
    if (!repositories->expected) {
        repositories->expected = json_object();
        repositories->foreseen = json_object();
    }
    json_set(json_ensure(repositories->expected, origin, json_text(wanted, "name")), version,
             json_boolean(true));
}

/* NULL unless the version was expected, and is listed. A search of its own then says why. */
static Json *ask_with_others(Remote *remote)
{
    Repositories *repositories = remote->request->repositories;
    const char *name = json_text(remote->wanted, "name");
    const char *version = json_text(remote->wanted, "version");
    const char *access = remote->access.text;
    AUTO(char) origin = repository_origin(remote->wanted);
    if (!json_at(repositories->expected, origin, name, version) ||
        json_at(remote->wanted, "digest"))
        return NULL;
    while (json_is_true(repositories->foreseen, access))
        if (!wait_queue_wait(&repositories->answered, NEVER, NULL))
            return NULL;
    if (!json_at(repositories->foreseen, access)) {
        SCOPED(Error) failure = {0};
        json_set(repositories->foreseen, access, json_boolean(true));
        AUTO(Json) query = json_build("{'several': %j}", json_at(repositories->expected, origin));
        AUTO(Json) cached = ask(remote, "several", query, &failure);
        json_set(repositories->foreseen, access, cached ? json_copy(cached) : json_object());
        wait_queue_wake(&repositories->answered);
    }
    AUTO(char) key = text_format("%s %s", name, version);
    const Json *entry = json_at(repositories->foreseen, access, "entry", "several", key);
    return entry ? json_build("{'entry': %j}", entry) : NULL;
}

static char *subject_of(const Remote *remote)
{
    return text_format("entry %s", json_text(remote->wanted, "version"));
}

static bool explain_absence(const Json *wanted, const Json *entry, Error *err)
{
    if (!*json_text(entry, "newest"))
        return error_set_kind(err, ERROR_NOT_FOUND, "the index lists no such chart");
    if (!*json_text(wanted, "version"))
        return error_set_kind(err, ERROR_NOT_FOUND,
                              "the index lists only pre-releases, up to %s. Name one in version",
                              json_text(entry, "newest"));
    return error_set_kind(err, ERROR_NOT_FOUND,
                          "the index lists no version that matches \"%s\"; its newest is %s",
                          json_text(wanted, "version"), json_text(entry, "newest"));
}

static bool settle_digest(const Json *wanted, const Json *cached, Location *location, Error *err)
{
    const char *listed = json_text(cached, "entry", "digest");
    const char *pinned = json_text(wanted, "digest");
    const char *learned = json_text(cached, "digest");
    bool is_usable = location_parse_digest(&location->digest, listed);
    if (*listed && !is_usable && !*pinned)
        return error_set_kind(err, ERROR_INVALID,
                              "the index's digest for version %s is not a SHA-256 digest",
                              location->version);
    if (location->in_registry)
        return true;
    if (!*listed) {
        location_parse_digest(&location->digest, *pinned ? pinned : learned);
    } else if (*pinned && !text_equal(pinned, location->digest.text)) {
        location->digest = (Digest){0};
        location_parse_digest(&location->digest, learned);
    }
    return true;
}

static bool settle_url(const Remote *remote, const char *url, Location *location, Error *err)
{
    if (!address_is_registry(url))
        return resolve(remote, url, &location->url, err);
    location->in_registry = address_split_reference(url);
    return location->in_registry || error_set(err, "it names no chart");
}

bool index_locate(Remote *remote, Location *location, Error *err)
{
    const Json *wanted = remote->wanted;
    if (!check_range(json_text(wanted, "version"), err))
        return false;
    AUTO(char) subject = subject_of(remote);
    AUTO(Json) query =
        json_build("{'name': %s, 'version': %s, 'digest': %s}", json_text(wanted, "name"),
                   json_text(wanted, "version"), json_text(wanted, "digest"));
    AUTO(Json) cached = ask_with_others(remote);
    if (!cached)
        cached = ask(remote, subject, query, err);
    if (!cached)
        return false;
    const Json *entry = json_at(cached, "entry");
    if (!*json_text(entry, "version"))
        return explain_absence(wanted, entry, err);
    location->version = text_copy(json_text(entry, "version"));
    text_replace(&location->newest, json_text(entry, "newestStable"));
    if (!settle_url(remote, json_text(entry, "url"), location, err))
        return error_set(err, "the index's URL for version %s cannot be used: %s",
                         location->version, err->message);
    return settle_digest(wanted, cached, location, err);
}

void index_remember_digest(const Remote *remote, Digest digest)
{
    AUTO(char) subject = subject_of(remote);
    AUTO(Json) cached = answer_cache_get(remote->request, subject);
    json_set_text(cached, "digest", digest.text);
    answer_cache_put(remote->request, subject, cached);
}

bool index_list_versions(Remote *remote, TextList *versions, Error *err)
{
    AUTO(Json) query = json_build("{'name': %s, 'list': true}", json_text(remote->wanted, "name"));
    AUTO(Json) cached = ask(remote, LIST_SUBJECT, query, err);
    json_read_texts(versions, json_at(cached, "entry", "versions"));
    return cached != NULL;
}
