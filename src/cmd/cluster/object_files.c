#include "object_files.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "keelson/base/file.h"
#include "keelson/operator/import.h"
#include "keelson/renderer/renderer.h"

enum {
    WARNING_LIMIT = 1 << 10
};

static const char *const extensions[] = {".yaml", ".yml", ".json"};

static void close_walk(FTS *walk)
{
    if (walk)
        fts_close(walk);
}
DEFINE_AUTO(FTS, close_walk)

bool object_files_parse(const Buffer *yaml, Json *objects, Error *err)
{
    SCOPED(Documents) documents = {0};
    if (!renderer_parse_bytes(yaml, NULL, &documents, err))
        return false;
    VECTOR_EACH (document, &documents)
        for (Json *object; (object = json_shift(document->objects));)
            json_append(objects, object);
    return true;
}

/* Appends the file's entry to `files`. */
static bool add_parsed(Json *files, const char *path, const Buffer *yaml, Error *err)
{
    AUTO(Json) file = json_build("{'path': %s, 'objects': []}", path);
    if (!object_files_parse(yaml, json_at(file, "objects"), err))
        return false;
    json_append(files, TAKE(file));
    return true;
}

/* Whether the text has `kind: KIND` in any of YAML's or JSON's spellings. It saves starting a child
 * for most files of a repository. */
static bool mentions_kind(const char *text, const char *kind)
{
    for (const char *at = text; (at = strstr(at, "kind"));) {
        at += strlen("kind");
        size_t gap = strspn(at, "\"': \t\r\n");
        if (memchr(at, ':', gap) && text_starts_with(at + gap, kind) &&
            strchr("\"', \t\r\n}", at[gap + strlen(kind)]))
            return true;
    }
    return false;
}

static bool add_found(Json *files, const char *path, const char *const *kinds, Error *err)
{
    SCOPED(Buffer) yaml = {0};
    if (!file_read(&yaml, path, OBJECT_FILE_LIMIT, err))
        return false;
    /* UTF-16 cannot be searched, so it may hold anything. */
    bool has_nul = strlen(buffer_text(&yaml)) < yaml.length;
    AUTO(Json) mentioned = json_array();
    for (; *kinds; kinds++)
        if (has_nul || mentions_kind(buffer_text(&yaml), *kinds))
            json_append(mentioned, json_string(*kinds));

    SCOPED(Error) failure = {0};
    if (!json_count(mentioned) || add_parsed(files, path, &yaml, &failure))
        return true;
    if (failure.kind != ERROR_INVALID)
        return error_set_kind(err, failure.kind, "%s: %s", path, failure.message);
    json_append(files, json_build("{'path': %s, 'error': %s, 'kinds': %j}", path, failure.message,
                                  mentioned));
    return true;
}

static bool is_manifest_file(const FTSENT *entry)
{
    struct stat status;
    for (size_t i = 0; i < LENGTH(extensions); i++)
        if (text_ends_with(entry->fts_name, extensions[i]))
            return stat(entry->fts_path, &status) == 0 && S_ISREG(status.st_mode);
    return false;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(Json *files, char *folder, const char *const *kinds, Error *err)
{
    AUTO(FTS) walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                              compare_names);
    if (!walk)
        return error_set(err, "%s: %s", folder, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            return error_set(err, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (is_manifest_file(entry) && !add_found(files, entry->fts_path, kinds, err))
            return false;
    }
    return true;
}

static bool add_path(Json *files, char *path, const char *const *kinds, Error *err)
{
    struct stat status;
    if (!text_equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(files, path, kinds, err);
    SCOPED(Buffer) yaml = {0};
    if (!file_read(&yaml, path, OBJECT_FILE_LIMIT, err))
        return false;
    return add_parsed(files, path, &yaml, err) || error_wrap(err, "%s", path);
}

Json *object_files_load(const TextList *paths, const char *const *kinds, Error *err)
{
    AUTO(Json) files = json_array();
    VECTOR_EACH (path, paths)
        if (!add_path(files, *path, kinds, err))
            return NULL;
    return TAKE(files);
}

bool object_files_read(const TextList *paths, Json *objects, Error *err)
{
    static const char *const kinds[] = {"ChartRelease", "ConfigMap",          "Secret", "Namespace",
                                        "RoleBinding",  "ClusterRoleBinding", NULL};
    AUTO(Json) files = object_files_load(paths, kinds, err);
    JSON_EACH (file, files) {
        for (Json *object; (object = json_shift(json_at(file, "objects")));)
            json_append(objects, object);
        if (!json_at(file, "error"))
            continue;
        AUTO(char) fault = text_format("%s: %s", json_text(file, "path"), json_text(file, "error"));
        if (json_has_text(json_at(file, "kinds"), "ChartRelease"))
            return error_set_kind(err, ERROR_INVALID, "%s", fault);
        AUTO(char) printable = text_printable(fault, WARNING_LIMIT);
        fprintf(stderr, "keelson: skipped %s\n", printable);
    }
    return files != NULL;
}
