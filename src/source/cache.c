#include "cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keelson/base/chart_parts.h"
#include "keelson/base/file.h"
#include "keelson/base/log.h"
#include "keelson/base/text.h"

/* Files with other names are not the cache's, and are left alone. */
#define PREFIX "keelson-sha256-"

enum {
    BLOCK_SIZE = 4096
};

typedef struct {
    char *name;
    size_t size;
    double used;
} Entry;

typedef VECTOR(Entry) Entries;

static char *path_of(const Cache *cache, Digest digest)
{
    AUTO(char) key = text_format("%s %s", cache->access.text, digest.text);
    Digest name = digest_of_text(key);
    return text_format("%s/" PREFIX "%s", cache->folder, strchr(name.text, ':') + 1);
}

bool cache_has(const Cache *cache, Digest digest)
{
    if (!cache->folder)
        return false;
    AUTO(char) path = path_of(cache, digest);
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

bool cache_get(const Cache *cache, Digest digest, Buffer *content)
{
    if (!cache_has(cache, digest))
        return false;
    AUTO(char) path = path_of(cache, digest);
    SCOPED(Buffer) file = {0};
    if (!file_read(&file, path, CHART_ARCHIVE_LIMIT, NULL) ||
        !text_equal(digest_of(buffer_text(&file), file.length).text, digest.text)) {
        unlink(path);
        return false;
    }
    buffer_clear(content);
    *content = TAKE(file);
    return true;
}

static size_t space_for(size_t length)
{
    return (length / BLOCK_SIZE + 1) * BLOCK_SIZE;
}

static int compare_use(const void *a, const void *b)
{
    double first = ((const Entry *)a)->used;
    double second = ((const Entry *)b)->used;
    return (first > second) - (first < second);
}

/* Returns the space that they take. */
static size_t list_entries(DIR *folder, Entries *entries)
{
    size_t total = 0;
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat facts;
        if (!text_starts_with(file->d_name, PREFIX) ||
            fstatat(dirfd(folder), file->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        Entry entry = {
            .name = text_copy(file->d_name),
            .size = space_for((size_t)facts.st_size),
            .used = (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec / 1e9,
        };
        total += entry.size;
        VECTOR_PUSH(entries, entry);
    }
    return total;
}

static bool make_room(const Cache *cache, size_t length)
{
    DIR *folder = opendir(cache->folder);
    if (!folder)
        return false;
    Entries entries = {0};
    size_t total = list_entries(folder, &entries) + space_for(length);
    if (entries.count && total > cache->limit)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_use);
    VECTOR_EACH (entry, &entries) {
        if (total > cache->limit && unlinkat(dirfd(folder), entry->name, 0) == 0)
            total -= entry->size;
        free(entry->name);
    }
    free(entries.items);
    closedir(folder);
    errno = ENOSPC;
    return total <= cache->limit;
}

static bool write_whole(const char *path, const Buffer *content)
{
    AUTO(char) draft = text_format("%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    errno = ENOSPC; /* the cause of a short write, which sets none */
    ssize_t written = write(descriptor, buffer_text(content), content->length);
    bool closed = close(descriptor) == 0;
    if (written == (ssize_t)content->length && closed && rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

bool cache_put(const Cache *cache, const Buffer *content)
{
    if (!cache->folder)
        return false;
    AUTO(char) path = path_of(cache, digest_of(buffer_text(content), content->length));
    if (file_make_folders(cache->folder, S_IRWXU) && make_room(cache, content->length) &&
        write_whole(path, content))
        return true;
    log_warning("download not cached", "folder", cache->folder, "error", strerror(errno));
    return false;
}
