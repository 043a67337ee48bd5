#include "registry_tags.h"

#include <string.h>

#include "documents.h"
#include "keelson/base/semver.h"
#include "keelson/loop/http.h"

enum {
    VERSION_COUNT_LIMIT = 50000,
    LEAST_PAGE = 20, /* no registry cuts a list that is shorter */
    CUT_LIMIT = 1000,
};

typedef struct {
    const char *range;
    TextList strict;
    TextList loose;
    size_t page_size; /* of the last page */
    char *last;       /* its last tag */
} Found;

static char *replace_all(const char *text, char from, char to)
{
    char *copy = text_copy(text);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

char *version_to_tag(const char *version)
{
    return replace_all(version, '+', '_');
}

bool version_is_range(const char *text)
{
    bool inside = false;
    return semver_in_range(&(Semver){0}, text, &inside, NULL);
}

bool version_is_whole(const char *text)
{
    const char *first = strchr(text, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    return second && second < text + strcspn(text, "-+") && semver_parse(&(Semver){0}, text, NULL);
}

static bool is_strict(const char *text)
{
    Semver version;
    SCOPED(Buffer) printed = {0};
    if (semver_parse(&version, text, NULL))
        semver_print(&printed, &version);
    return text_equal(buffer_text(&printed), text);
}

static bool read_tags(const Json *page, void *argument, Error *err)
{
    Found *found = argument;
    found->page_size = json_count(json_at(page, "tags"));
    JSON_EACH (tag, json_at(page, "tags")) {
        if (!json_next(tag))
            text_replace(&found->last, json_as_text(tag));
        AUTO(char) text = replace_all(json_as_text(tag), '_', '+');
        if (version_is_whole(text) && (!found->range || semver_text_is_wanted(text, found->range)))
            text_list_add(is_strict(text) ? &found->strict : &found->loose, text);
    }
    return found->strict.count + found->loose.count <= VERSION_COUNT_LIMIT ||
           error_set(err, "more than %d of its tags are in range. Name one version",
                     VERSION_COUNT_LIMIT);
}

static int compare_descending(const void *a, const void *b)
{
    const char *texts[] = {*(char *const *)a, *(char *const *)b};
    Semver versions[LENGTH(texts)] = {0};
    for (size_t i = 0; i < LENGTH(texts); i++)
        semver_parse(&versions[i], texts[i], NULL);
    int order = semver_compare(&versions[1], &versions[0]);
    return order ? order : strcmp(texts[0], texts[1]);
}

static bool has_version(const TextList *versions, const char *text)
{
    Semver wanted;
    if (!text || !semver_parse(&wanted, text, NULL))
        return false;
    VECTOR_EACH (item, versions) {
        Semver version;
        if (semver_parse(&version, *item, NULL) && semver_compare(&version, &wanted) == 0)
            return true;
    }
    return false;
}

/* A registry may cut its list and give no link to the rest. One that ignores `last` ends with the
 * same tag again, and one that refuses it has given all that it will. */
static bool read_all_tags(Remote *remote, Found *found, Error *err)
{
    for (int cuts = 0; cuts < CUT_LIMIT; cuts++) {
        AUTO(char) after = found->last ? http_escape(found->last) : NULL;
        AUTO(char) query =
            text_format("list?n=1000%s%s", after ? "&last=" : "", text_or_empty(after));
        AUTO(char) last = text_copy(found->last);
        size_t strict = found->strict.count, loose = found->loose.count;
        SCOPED(Url) url = {0};
        SCOPED(Error) failure = {0};
        if (!document_url(remote, "tags", query, &url, &failure) ||
            !document_list(remote, &url, read_tags, found, &failure))
            return (after && failure.kind == ERROR_INVALID) || error_move(err, &failure);
        bool repeats = text_equal(last, found->last);
        while (repeats && found->strict.count > strict)
            free(found->strict.items[--found->strict.count]);
        while (repeats && found->loose.count > loose)
            free(found->loose.items[--found->loose.count]);
        if (repeats || found->page_size < LEAST_PAGE)
            return true;
    }
    return error_set(err, "its list of tags has more than %d parts. Name one version", CUT_LIMIT);
}

bool registry_list_versions(Remote *remote, const char *range, TextList *versions, Error *err)
{
    Found found = {.range = range};
    bool listed = read_all_tags(remote, &found, err);
    free(found.last);
    SCOPED(TextList) strict = found.strict;
    SCOPED(TextList) loose = found.loose;
    if (!listed)
        return false;

    const char *deployed = remote->request->deployed;
    VECTOR_EACH (version, &strict)
        text_list_add(versions, *version);
    if (!strict.count || (has_version(&loose, deployed) && !has_version(&strict, deployed)))
        VECTOR_EACH (version, &loose)
            text_list_add(versions, *version);
    if (versions->count)
        qsort(versions->items, versions->count, sizeof *versions->items, compare_descending);
    return true;
}
