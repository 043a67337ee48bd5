#include "object_files.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "keelson/base/file.h"

typedef struct {
    FileReader reader;
    const char *const *kinds;
    Json *files;
} Loading;

static void loading_clear(Loading *loading)
{
    file_reader_clear(&loading->reader);
    json_free(loading->files);
}
DEFINE_SCOPED(Loading, loading_clear)

static void close_walk(FTS *walk)
{
    if (walk)
        fts_close(walk);
}
DEFINE_AUTO(FTS, close_walk)

static bool add_parsed(Loading *loading, const char *path, const char *below, const Buffer *yaml,
                       Error *err)
{
    AUTO(Json) file = json_build("{'path': %s, 'below': %s, 'objects': []}", path, below);
    int line = 1;
    if (!files_read_objects(&loading->reader, yaml, json_at(file, "objects"), &line, err))
        return error_wrap(err, "line %d", line);
    json_append(loading->files, TAKE(file));
    return true;
}

static bool add_found(Loading *loading, const char *path, const char *below, Error *err)
{
    SCOPED(Buffer) yaml = {0};
    if (!file_read(&yaml, path, MANIFEST_FILE_LIMIT, err))
        return false;
    AUTO(Json) mentioned = json_array();
    for (const char *const *kind = loading->kinds; *kind; kind++)
        if (files_mention_kind(&yaml, *kind))
            json_append(mentioned, json_string(*kind));

    SCOPED(Error) failure = {0};
    if (!json_count(mentioned) || add_parsed(loading, path, below, &yaml, &failure))
        return true;
    if (failure.kind != ERROR_INVALID)
        return error_set_kind(err, failure.kind, "%s: %s", path, failure.message);
    json_append(loading->files, json_build("{'path': %s, 'error': %s, 'kinds': %j}", path,
                                           failure.message, mentioned));
    return true;
}

static bool is_manifest_file(const FTSENT *entry)
{
    struct stat status;
    return files_has_manifest_name(entry->fts_name) && stat(entry->fts_path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(Loading *loading, char *folder, Error *err)
{
    AUTO(FTS) walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                              compare_names);
    if (!walk)
        return error_set(err, "%s: %s", folder, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const char *below = entry->fts_path + strnlen(entry->fts_path, strlen(folder));
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            return error_set(err, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (is_manifest_file(entry) &&
                 !add_found(loading, entry->fts_path, below + strspn(below, "/"), err))
            return false;
    }
    return true;
}

static bool add_path(Loading *loading, char *path, Error *err)
{
    struct stat status;
    if (!text_equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(loading, path, err);
    SCOPED(Buffer) yaml = {0};
    if (!file_read(&yaml, path, MANIFEST_FILE_LIMIT, err))
        return false;
    return add_parsed(loading, path, basename(path), &yaml, err) || error_wrap(err, "%s", path);
}

Json *object_files_load(const TextList *paths, const char *const *kinds, Error *err)
{
    SCOPED(Loading) loading = {.kinds = kinds, .files = json_array()};
    VECTOR_EACH (path, paths)
        if (!add_path(&loading, *path, err))
            return NULL;
    return TAKE(loading.files);
}
