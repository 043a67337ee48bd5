#include "index.h"

#include <string.h>

#include "index_search.h"
#include "keelson/base/semver.h"
#include "memo.h"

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
static void note_condition(Json *memo, const Answer *answer)
{
    const char *etag = http_header(answer->transfer, "ETag");
    AUTO(char) condition =
        *etag && strlen(etag) <= ETAG_LIMIT ? text_format("If-None-Match: %s", etag) : NULL;
    json_set_text(memo, "condition", condition);
}

static bool refresh(const Remote *remote, Json *memo, Error *err)
{
    SCOPED(Url) url = {0};
    SCOPED(Answer) answer = {0};
    const char *condition = *json_text(memo, "condition") ? json_text(memo, "condition") : NULL;
    if (!url_parse(&url, &remote->base, "index.yaml", err) ||
        !remote_get(remote, &(RemoteGet){&url, condition, INDEX_PART_SIZE, .streamed = true},
                    &answer, err))
        return false;
    if (condition && http_status(answer.transfer) == 304)
        return true;
    if (!answer_check(&answer, err))
        return false;

    Json *entry = index_search(answer.transfer, remote->request->wanted, err);
    if (!entry)
        return error_wrap(err, "%s", url.shown);
    if (!json_equal(entry, json_at(memo, "entry")))
        json_remove(memo, "digest");
    json_set(memo, "entry", entry);
    note_condition(memo, &answer);
    memo_keep(remote->request, memo);
    return true;
}

static bool explain_absence(const Json *wanted, const Json *entry, Error *err)
{
    if (!*json_text(entry, "newest"))
        return error_set(err, "the index lists no such chart");
    if (!*json_text(wanted, "version"))
        return error_set(err, "the index lists only pre-releases, up to %s. Name one in version",
                         json_text(entry, "newest"));
    return error_set(err, "the index lists no version that matches \"%s\"; its newest is %s",
                     json_text(wanted, "version"), json_text(entry, "newest"));
}

static bool settle_digest(const Json *wanted, const Json *memo, Location *location, Error *err)
{
    const char *version = json_text(memo, "entry", "version");
    const char *listed = json_text(memo, "entry", "digest");
    const char *pinned = json_text(wanted, "digest");
    if (!*listed) {
        location_set_digest(location, *pinned ? pinned : json_text(memo, "digest"));
        return true;
    }
    if (!location_set_digest(location, listed))
        return error_set_kind(err, ERROR_INVALID,
                              "the index's digest for version %s is not a SHA-256 digest", version);
    return !*pinned || text_equal(pinned, location->digest.text) ||
           error_set_kind(err, ERROR_INVALID,
                          "no version in range has the digest %s; that of %s is %s", pinned,
                          version, location->digest.text);
}

bool index_locate(const Remote *remote, Location *location, Error *err)
{
    const Json *wanted = remote->request->wanted;
    AUTO(Json) memo = memo_recall(remote->request);
    if (!check_range(json_text(wanted, "version"), err) || !refresh(remote, memo, err))
        return false;
    const Json *entry = json_at(memo, "entry");
    if (!*json_text(entry, "version"))
        return explain_absence(wanted, entry, err);
    if (!url_parse(&location->url, &remote->base, json_text(entry, "url"), err))
        return error_set(err, "the index's URL for version %s cannot be used: %s",
                         json_text(entry, "version"), err->message);
    return settle_digest(wanted, memo, location, err);
}

void index_remember_digest(const Remote *remote, Digest digest)
{
    AUTO(Json) memo = memo_recall(remote->request);
    json_set_text(memo, "digest", digest.text);
    memo_keep(remote->request, memo);
}
