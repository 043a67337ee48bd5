#include "files.h"

#include <limits.h>
#include <string.h>

#include "api/spec.h"
#include "keelson/object/ref.h"

#define KUSTOMIZE_GROUP "kustomize.config.k8s.io"
#define PATCH_MARK "isPatch"

/* The best of some objects. */
typedef struct {
    Found found;
    int nearness;
} Ranking;

/* Two points for each folder that the paths share, and one if `to` is in the last of them. */
static int nearness(const Json *from, const Json *to)
{
    if (from == to)
        return INT_MAX;
    const char *a = json_text(from, "realPath");
    const char *b = json_text(to, "realPath");
    int points = 0;
    for (; *a && *a == *b; a++, b++)
        points += *a == '/' ? 2 : 0;
    return points + !strchr(b, '/');
}

static bool agree(const Json *a, const Json *b)
{
    return json_equal(json_at(a, "spec"), json_at(b, "spec"));
}

static void rank(Ranking *ranking, const Json *object, const Json *file, int points)
{
    if (!ranking->found.object || points > ranking->nearness)
        *ranking = (Ranking){.found = {.object = object, .file = file}, .nearness = points};
    else if (points == ranking->nearness && !agree(object, ranking->found.object))
        ranking->found.other_file = file;
}

/* A source that says neither where nor what it is can only be a patch for another. */
static bool is_partial_source(const Json *object)
{
    return text_starts_with(json_text(object, "apiVersion"), "source.toolkit.fluxcd.io/") &&
           (json_text_is(object, "HelmChart", "kind") ||
            json_text_is(object, "HelmRepository", "kind") ||
            json_text_is(object, "OCIRepository", "kind")) &&
           !json_at(object, "spec", "url") && !json_at(object, "spec", "sourceRef");
}

Found files_find_nearest(const Json *files, const Json *from, const Wanted *wanted)
{
    Ranking certain = {0};  /* they are in the wanted namespace */
    Ranking possible = {0}; /* kustomize may put them there */
    JSON_EACH (file, files) {
        JSON_EACH (object, json_at(file, "objects")) {
            if (!json_text_is(object, wanted->name, "metadata", "name") ||
                !object_is(object, wanted->group, wanted->kind) || is_partial_source(object) ||
                files_is_patch(file))
                continue;
            const char *namespace = json_text(object, "metadata", "namespace");
            if (!*namespace || !*wanted->namespace)
                rank(&possible, object, file, nearness(from, file));
            else if (text_equal(namespace, wanted->namespace))
                rank(&certain, object, file, nearness(from, file));
        }
    }
    Found found = certain.found.object ? certain.found : possible.found;
    if (certain.found.object && possible.found.object && possible.nearness > certain.nearness &&
        !agree(certain.found.object, possible.found.object))
        found.other_file = possible.found.file;
    if (found.other_file)
        found.object = NULL;
    return found;
}

/* Whether `reference`, which is written in the file `from`, leads to `file`. */
static bool leads_to(const Json *from, const char *reference, const Json *file)
{
    const char *wanted = json_text(file, "realPath");
    const char *base = json_text(from, "realPath");
    if (!*reference || !*base || !text_equal(basename(reference), basename(wanted)))
        return false;
    AUTO(char) joined = text_format("%.*s%s", (int)(basename(base) - base), base, reference);
    AUTO(char) resolved = realpath(joined, NULL);
    return text_equal(resolved, wanted);
}

static void mark_patch(Json *files, const Json *from, const char *reference)
{
    JSON_EACH (file, files)
        if (leads_to(from, reference, file))
            json_set(file, PATCH_MARK, json_boolean(true));
}

void files_mark_patches(Json *files)
{
    JSON_EACH (file, files) {
        const Json *kustomization = json_first(json_at(file, "objects"));
        if (!text_starts_with(json_text(kustomization, "apiVersion"), KUSTOMIZE_GROUP "/"))
            continue;
        JSON_EACH (patch, json_at(kustomization, "patches"))
            mark_patch(files, file, json_text(patch, "path"));
        JSON_EACH (path, json_at(kustomization, "patchesStrategicMerge"))
            mark_patch(files, file, json_as_text(path));
    }
}

bool files_is_patch(const Json *file)
{
    return json_is_true(file, PATCH_MARK);
}

static void add_note(Json *notes, const Json *file, const char *text)
{
    AUTO(char) note = text_format("%s: %s", json_text(file, "path"), text);
    json_append(notes, json_string(note));
}

static bool mentions(const Json *json, const char *word)
{
    JSON_EACH (item, json)
        if (mentions(item, word))
            return true;
    return strstr(json_as_text(json), word) != NULL;
}

/* Such as a Kustomization's patches and health checks, an Alert's sources, or what a ResourceSet
 * makes. */
static void note_references(const ImportRequest *request, const Json *file, const Json *object,
                            Json *notes)
{
    AUTO(char) group = api_group_of(json_text(object, "apiVersion"));
    bool is_kustomize = text_equal(group, KUSTOMIZE_GROUP);
    if (!is_kustomize && (!strstr(group, "fluxcd.") || json_text_is(object, "HelmRelease", "kind")))
        return;
    JSON_EACH (field, is_kustomize ? object : json_at(object, "spec")) {
        const char *key = json_key(field) ? json_key(field) : "";
        bool changes_sources =
            !request->keep_sources && text_starts_with(key, "patches") &&
            (mentions(field, "kind: OCIRepository") || mentions(field, "kind: HelmRepository"));
        if (!changes_sources && !mentions(field, "HelmRelease"))
            continue;
        AUTO(char) text = text_format(
            "%s%s of this %s names HelmReleases%s, and is not carried over: write it for the "
            "ChartReleases too",
            is_kustomize ? "" : "spec.", key, json_text(object, "kind"),
            changes_sources ? " or their sources" : "");
        add_note(notes, file, text);
    }
}

static void note_source_patch(const ImportRequest *request, const Json *file, const Json *object,
                              Json *notes)
{
    bool is_source = text_starts_with(json_text(object, "apiVersion"), "source.toolkit.fluxcd.io/");
    if (request->keep_sources || !is_source || !(is_partial_source(object) || files_is_patch(file)))
        return;
    AUTO(char) title = object_title(object);
    AUTO(char) text = text_format("skipped %s, which is an overlay for another", title);
    add_note(notes, file, text);
}

static void note_unreadable(const Json *file, Json *notes)
{
    const Json *kinds = json_at(file, "kinds");
    size_t harmless = (size_t)json_has_text(kinds, "Kustomization") +
                      json_has_text(kinds, "Component") + json_has_text(kinds, RELEASE_KIND);
    if (json_count(kinds) == harmless)
        return;
    AUTO(char) text =
        text_format("skipped, since it is no manifest (%s). If it is a template, a patch or a "
                    "configuration of kustomize, write it for the ChartReleases too",
                    json_text(file, "error") + strspn(json_text(file, "error"), ": "));
    add_note(notes, file, text);
}

void files_note_surroundings(const ImportRequest *request, Json *notes)
{
    JSON_EACH (file, request->files) {
        note_unreadable(file, notes);
        if (!(request->tools & IMPORT_FLUX))
            continue;
        JSON_EACH (object, json_at(file, "objects")) {
            note_references(request, file, object, notes);
            note_source_patch(request, file, object, notes);
        }
    }
}
