#include "registry.h"

#include <string.h>

#include "documents.h"
#include "keelson/base/semver.h"
#include "registry_tags.h"

#define TAG_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

enum {
    CHILD_LIMIT = 32, /* of the manifests below one tag */
    TAG_LIMIT = 16,   /* of the tags in range that turn out to be no charts */
};

/* The second is what Helm wrote before 3.7. */
static const char *const layer_types[] = {"application/vnd.cncf.helm.chart.content.v1.tar+gzip",
                                          "application/tar+gzip"};

/* Zeroed means that none is found yet. */
typedef struct {
    Digest tagged;
    Document manifest;
    const Json *layer; /* in `manifest`; NULL if what the tag names is no chart */
    size_t children;
} Found;

static void found_clear(Found *found)
{
    document_clear(&found->manifest);
    *found = (Found){0};
}
DEFINE_SCOPED(Found, found_clear)

static const Json *chart_layer(const Json *manifest)
{
    const Json *layer = NULL;
    for (size_t i = 0; i < LENGTH(layer_types) && !layer; i++)
        layer = json_find(json_at(manifest, "layers"), "mediaType", layer_types[i]);
    return layer;
}

/* Goes down an image index. Its entries for a platform are probably images, so they come last. */
static bool descend(Remote *remote, Found *found, Error *err)
{
    found->layer = chart_layer(found->manifest.json);
    if (found->layer)
        return true;
    SCOPED(Document) index = TAKE(found->manifest);
    for (int for_platform = 0; for_platform <= 1; for_platform++) {
        JSON_EACH (child, json_at(index.json, "manifests")) {
            if (found->layer || found->children >= CHILD_LIMIT)
                return true;
            if ((json_at(child, "platform") != NULL) != for_platform)
                continue;
            found->children++;
            if (!document_fetch(remote, "manifests", child, &found->manifest, err) ||
                !descend(remote, found, err))
                return false;
        }
    }
    return true;
}

static bool find_reference(Remote *remote, const char *reference, Found *found, Error *err)
{
    found_clear(found);
    if (!document_resolve(remote, reference, &found->manifest, err))
        return false;
    found->tagged = found->manifest.digest;
    return descend(remote, found, err);
}

static bool find_tag(Remote *remote, const char *version, Found *found, Location *location,
                     Error *err)
{
    AUTO(char) tag = version_to_tag(version);
    if (tag[strspn(tag, TAG_CHARACTERS)] || *tag == '.')
        return error_set_kind(err, ERROR_INVALID,
                              "spec.chart.repository.version: \"%s\" is neither a range nor a tag",
                              version);
    text_replace(&location->version, version_is_whole(version) ? version : NULL);
    return find_reference(remote, tag, found, err);
}

static bool find_highest(Remote *remote, const char *range, Found *found, Location *location,
                         Error *err)
{
    SCOPED(TextList) versions = {0};
    if (!registry_list_versions(remote, range, &versions, err))
        return false;
    if (!versions.count)
        return error_set_kind(err, ERROR_NOT_FOUND, "no tag is a version that matches \"%s\"",
                              *range ? range : "*");
    for (size_t i = 0; i < versions.count && i < TAG_LIMIT && !found->layer; i++)
        if (!find_tag(remote, versions.items[i], found, location, err))
            return false;
    return true;
}

/* One version is asked for by its tag, since some registries do not list theirs. */
static bool find_version(Remote *remote, const char *range, Found *found, Location *location,
                         Error *err)
{
    if (*range && !version_is_range(range))
        return find_tag(remote, range, found, location, err);
    if (version_is_whole(range)) {
        SCOPED(Error) failure = {0};
        if (!find_tag(remote, range, found, location, &failure) && failure.kind != ERROR_NOT_FOUND)
            return error_move(err, &failure);
        if (found->layer)
            return true;
    }
    return find_highest(remote, range, found, location, err);
}

/* Helm notes the version in the manifest; other tools only in the configuration. */
static char *version_of(Remote *remote, const Json *manifest, Error *err)
{
    const char *noted = json_text(manifest, "annotations", "org.opencontainers.image.version");
    if (*noted || !json_at(manifest, "config", "digest"))
        return text_copy(noted);
    SCOPED(Document) config = {0};
    if (!document_fetch(remote, "blobs", json_at(manifest, "config"), &config, err))
        return NULL;
    return text_copy(json_text(config.json, "version"));
}

static bool check_pinned_version(Remote *remote, const Json *manifest, const char *range,
                                 Error *err)
{
    if (!*range || !version_is_range(range))
        return true;
    AUTO(char) version = version_of(remote, manifest, err);
    return version &&
           (semver_text_is_wanted(version, range) ||
            error_set_kind(err, ERROR_INVALID,
                           "the digest is that of version %.64s, which is outside \"%s\"", version,
                           range));
}

static bool settle(const Remote *remote, const Found *found, Location *location, Error *err)
{
    if (!found->layer)
        return error_set_kind(err, ERROR_INVALID,
                              "it is not a Helm chart: no layer has the type %s", layer_types[0]);
    if (!location_parse_digest(&location->digest, json_text(found->layer, "digest")))
        return error_set_kind(err, ERROR_INVALID, "its manifest lacks a SHA-256 digest");
    location->tagged = found->tagged;
    location->manifest = found->manifest.digest;
    return document_url(remote, "blobs", location->digest.text, &location->url, err);
}

bool registry_has_digest(const Location *location, const char *digest)
{
    return text_equal(digest, location->tagged.text) ||
           text_equal(digest, location->manifest.text) || text_equal(digest, location->digest.text);
}

/* A pinned digest is a manifest's, as `helm push` prints it. If the registry has no such manifest,
 * it may be the archive's, as the status shows it; some registries answer that with an error. */
bool registry_locate(Remote *remote, Location *location, Error *err)
{
    const char *range = json_text(remote->wanted, "version");
    const char *pinned = json_text(remote->wanted, "digest");
    SCOPED(Found) found = {0};
    SCOPED(Error) by_digest = {0};
    if (*pinned && find_reference(remote, pinned, &found, &by_digest))
        return settle(remote, &found, location, err) &&
               check_pinned_version(remote, found.manifest.json, range, err);

    found_clear(&found);
    bool located =
        find_version(remote, range, &found, location, err) && settle(remote, &found, location, err);
    if (located && (!*pinned || registry_has_digest(location, pinned)))
        return true;
    if (located && by_digest.kind == ERROR_UNAVAILABLE)
        return error_move(err, &by_digest);
    return located && error_set_kind(err, ERROR_INVALID, "its tag has the digest %s, not %s",
                                     location->tagged.text, pinned);
}
