#include "keelson/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keelson/base/text.h"

enum {
    STEP = 64 << 10
};

static bool fail(Error *err, const char *path)
{
    return error_set_kind(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED, "%s: %s", path,
                          strerror(errno));
}

static bool read_all(Buffer *out, int descriptor, const char *path, size_t limit, Error *err)
{
    for (size_t total = 0; total <= limit;) {
        ssize_t count = read(descriptor, buffer_reserve(out, STEP), STEP);
        if (count == 0)
            return true;
        if (count < 0)
            return fail(err, path);
        buffer_commit(out, (size_t)count);
        total += (size_t)count;
    }
    return error_set_kind(err, ERROR_LIMIT, "%s: larger than the limit of %zu bytes", path, limit);
}

bool file_read(Buffer *out, const char *path, size_t limit, Error *err)
{
    if (text_equal(path, "-"))
        return read_all(out, STDIN_FILENO, "standard input", limit, err);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(err, path);
    bool complete = read_all(out, descriptor, path, limit, err);
    close(descriptor);
    return complete;
}

char *file_beside_program(const char *name, Error *err)
{
    /* Not realpath(): the link still names the directory after the program has been replaced. */
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
        fail(err, "/proc/self/exe");
        return NULL;
    }
    return text_format("%.*s/%s", (int)(strrchr(program, '/') - program), program, name);
}

bool file_make_folders(const char *folder, mode_t mode)
{
    AUTO(char) path = text_copy(folder);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, mode);
        *slash = '/';
    }
    return mkdir(path, mode) == 0 || errno == EEXIST;
}

bool file_create(const char *path, const Buffer *content, Error *err)
{
    FILE *file = fopen(path, "wxe");
    bool is_written =
        file && fwrite(buffer_text(content), 1, content->length, file) == content->length;
    if (file && fclose(file) != 0)
        is_written = false;
    return is_written || error_set(err, "cannot write %s: %s", path, strerror(errno));
}
