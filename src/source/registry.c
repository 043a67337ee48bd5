#include "registry.h"

#include <string.h>

#include "header_fields.h"
#include "keelson/base/semver.h"
#include "registry_auth.h"

#define ACCEPT_MANIFEST "Accept: application/vnd.oci.image.manifest.v1+json"
#define TAG_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

enum {
    DOCUMENT_LIMIT = 1 << 20, /* a manifest, a configuration or a page of tags */
    PAGE_LIMIT = 200,
};

/* The second is what Helm wrote before 3.7. */
static const char *const layer_types[] = {"application/vnd.cncf.helm.chart.content.v1.tar+gzip",
                                          "application/tar+gzip"};

/* A tag cannot hold "+", so Helm writes "_". */
static char *replace_all(const char *text, char from, char to)
{
    char *copy = text_copy(text);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

static bool is_range(const char *text)
{
    bool inside = false;
    return semver_in_range(&(Semver){0}, text, &inside, NULL);
}

/* A tag such as "1" or "1.2" moves, and is no version. */
static bool parse_whole_version(Semver *version, const char *text)
{
    const char *first = strchr(text, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    return second && second < text + strcspn(text, "-+") && semver_parse(version, text, NULL);
}

static bool is_in_range(const Semver *version, const char *range)
{
    bool inside = false;
    return semver_in_range(version, *range ? range : "*", &inside, NULL) && inside;
}

static bool address_of(const Remote *remote, const char *folder, const char *item, Url *url,
                       Error *err)
{
    AUTO(char) name = http_escape(json_text(remote->request->wanted, "name"));
    AUTO(char) text = text_format("%s%s/%s/%s", remote->base.text, name, folder, item);
    return url_parse(url, NULL, text, err);
}

static bool get_document(Remote *remote, const char *folder, const char *item, Answer *answer,
                         Error *err)
{
    SCOPED(Url) url = {0};
    const char *accept = text_equal(folder, "manifests") ? ACCEPT_MANIFEST : NULL;
    return address_of(remote, folder, item, &url, err) &&
           registry_get(remote, &(RemoteGet){&url, accept, .limit = DOCUMENT_LIMIT}, answer, err);
}

static void keep_highest(char **best, const Json *tags, const char *range)
{
    JSON_EACH (tag, tags) {
        AUTO(char) text = replace_all(json_as_text(tag), '_', '+');
        Semver version;
        Semver highest;
        if (parse_whole_version(&version, text) && is_in_range(&version, range) &&
            (!*best ||
             (semver_parse(&highest, *best, NULL) && semver_compare(&version, &highest) > 0)))
            text_replace(best, text);
    }
}

static bool list_tags(Remote *remote, const char *range, char **best, Error *err)
{
    SCOPED(Answer) answer = {0};
    if (!get_document(remote, "tags", "list?n=1000", &answer, err))
        return false;
    for (int pages = 1; pages <= PAGE_LIMIT; pages++) {
        AUTO(Json) page = answer_read_json(&answer, err);
        if (!page)
            return false;
        keep_highest(best, json_at(page, "tags"), range);
        AUTO(char) link = header_next_link(http_header(answer.transfer, "Link"));
        SCOPED(Url) next = {0};
        if (!link)
            return true;
        if (!url_parse(&next, &answer.url, link, err))
            return error_set(err, "the link to the next page of tags cannot be used: %s",
                             err->message);
        if (!registry_get(remote, &(RemoteGet){&next, .limit = DOCUMENT_LIMIT}, &answer, err))
            return false;
    }
    return error_set(err, "its tags fill more than %d pages. Name one version", PAGE_LIMIT);
}

static bool get_tagged(Remote *remote, const char *version, Answer *answer, Error *err)
{
    AUTO(char) tag = replace_all(version, '+', '_');
    if (tag[strspn(tag, TAG_CHARACTERS)] || *tag == '.')
        return error_set_kind(err, ERROR_INVALID,
                              "spec.chart.repository.version: \"%s\" is neither a range nor a tag",
                              version);
    return get_document(remote, "manifests", tag, answer, err);
}

/* One version is asked for by its tag, since some registries do not list theirs. */
static bool get_by_version(Remote *remote, const char *range, Answer *answer, Error *err)
{
    Semver version;
    if (*range && !is_range(range))
        return get_tagged(remote, range, answer, err);
    if (parse_whole_version(&version, range)) {
        if (!get_tagged(remote, range, answer, err))
            return false;
        if (http_status(answer->transfer) != 404)
            return true;
    }
    AUTO(char) best = NULL;
    if (!list_tags(remote, range, &best, err))
        return false;
    return best ? get_tagged(remote, best, answer, err)
                : error_set(err, "no tag is a version that matches \"%s\"", *range ? range : "*");
}

static bool locate_blob(const Remote *remote, const Json *descriptor, Location *location,
                        Error *err)
{
    if (!location_set_digest(location, json_text(descriptor, "digest")))
        return error_set_kind(err, ERROR_INVALID, "its manifest lacks a SHA-256 digest");
    return address_of(remote, "blobs", location->digest.text, &location->url, err);
}

static bool locate_archive(const Remote *remote, const Json *manifest, Location *location,
                           Error *err)
{
    for (size_t i = 0; i < LENGTH(layer_types); i++) {
        const Json *layer = json_find(json_at(manifest, "layers"), "mediaType", layer_types[i]);
        if (layer)
            return locate_blob(remote, layer, location, err);
    }
    return error_set_kind(err, ERROR_INVALID, "it is not a Helm chart: no layer has the type %s",
                          layer_types[0]);
}

/* Helm notes the version in the manifest; other tools only in the configuration. */
static char *version_of(Remote *remote, const Json *manifest, Error *err)
{
    const char *noted = json_text(manifest, "annotations", "org.opencontainers.image.version");
    Location config = {0};
    if (*noted || !location_set_digest(&config, json_text(manifest, "config", "digest")))
        return text_copy(noted);
    SCOPED(Answer) answer = {0};
    AUTO(Json) metadata = get_document(remote, "blobs", config.digest.text, &answer, err)
                              ? answer_read_json(&answer, err)
                              : NULL;
    return metadata ? text_copy(json_text(metadata, "version")) : NULL;
}

static bool check_pinned_version(Remote *remote, const Json *manifest, const char *range,
                                 Error *err)
{
    if (!*range || !is_range(range))
        return true;
    AUTO(char) text = version_of(remote, manifest, err);
    Semver version;
    return text && ((semver_parse(&version, text, NULL) && is_in_range(&version, range)) ||
                    error_set_kind(err, ERROR_INVALID,
                                   "the digest is that of version %.64s, which is outside \"%s\"",
                                   text, range));
}

/* A pinned digest is a manifest's, as `helm push` prints it. If the registry has no such manifest,
 * it may be the archive's, as the status shows it. */
bool registry_locate(Remote *remote, Location *location, Error *err)
{
    const char *range = json_text(remote->request->wanted, "version");
    const char *pinned = json_text(remote->request->wanted, "digest");
    SCOPED(Answer) answer = {0};
    SCOPED(Buffer) text = {0};
    if (*pinned && !get_document(remote, "manifests", pinned, &answer, err))
        return false;
    bool is_found = *pinned && http_status(answer.transfer) == 200;
    if ((!is_found && !get_by_version(remote, range, &answer, err)) ||
        !answer_read(&answer, &text, err))
        return false;

    AUTO(Json) manifest = json_parse_untrusted(&text, &(size_t){0}, NULL);
    if (!manifest)
        return error_set(err, "%s does not answer with JSON", answer.url.shown);
    if (!locate_archive(remote, manifest, location, err))
        return false;
    Digest digest = digest_of(text.data, text.length);
    if (text_equal(pinned, digest.text))
        return check_pinned_version(remote, manifest, range, err);
    return !*pinned || text_equal(pinned, location->digest.text) ||
           error_set_kind(err, ERROR_INVALID, "%s has the digest %s, not %s", answer.url.shown,
                          digest.text, pinned);
}
