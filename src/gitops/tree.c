#include "keelson/gitops/tree.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keelson/base/digest.h"
#include "keelson/base/file.h"
#include "keelson/gitops/files.h"

enum {
    DEPTH_LIMIT = 64,
    DESCRIPTION_LIMIT = 4 << 20,
};

char *tree_spell_out(const char *from, const char *path)
{
    AUTO(char) joined = text_format("%s/%s", *path == '/' ? "" : from, path);
    SCOPED(TextList) parts = {0};
    text_list_split(&parts, joined, '/');
    Buffer whole = {0};
    VECTOR_EACH (part, &parts) {
        if (text_equal(*part, "..") && whole.length)
            buffer_truncate(&whole, (size_t)(strrchr(whole.data, '/') - whole.data));
        else if (!text_equal(*part, ".") && !text_equal(*part, ".."))
            buffer_printf(&whole, "/%s", *part);
    }
    return buffer_take(&whole);
}

static char *find_checkout(const char *folder)
{
    for (AUTO(char) top = text_copy(folder); *top; *strrchr(top, '/') = '\0') {
        AUTO(char) marker = text_format("%s/.git", top);
        if (access(marker, F_OK) == 0)
            return TAKE(top);
    }
    return text_copy(folder);
}

const char *tree_path_below(const char *top, const char *path)
{
    size_t length = text_equal(top, "/") ? 0 : strlen(top);
    if (strncmp(top, path, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path[length] && path[length + 1] ? path + length + 1 : ".";
}

bool tree_open(Tree *tree, const char *folder, const char *root, Error *err)
{
    AUTO(char) here = getcwd(NULL, 0);
    AUTO(char) wanted = tree_spell_out(text_or_empty(here), folder);
    AUTO(char) top = root ? tree_spell_out(wanted, root) : find_checkout(wanted);
    const char *below = tree_path_below(top, wanted);
    if (!below)
        return error_set(err, "--root %s is not a folder above %s", root, folder);
    tree->top = realpath(*top ? top : "/", NULL);
    if (!tree->top)
        return error_set_kind(err, ERROR_NOT_FOUND, "%s: %s", folder, strerror(errno));
    tree->folder = text_copy(below);
    return true;
}

bool tree_would_hold(const char *folder, const char *root)
{
    Tree tree = {0};
    bool has_top = tree_open(&tree, folder, root, NULL);
    tree_clear(&tree);
    return has_top;
}

void tree_clear(Tree *tree)
{
    free(tree->top);
    free(tree->folder);
    *tree = (Tree){0};
}

char *tree_path(const Tree *tree, const char *path)
{
    return text_format("%s/%s", tree->top, path);
}

char *tree_join(const char *folder, const char *name)
{
    return text_equal(folder, ".") ? text_copy(name) : text_format("%s/%s", folder, name);
}

static bool is_gits_own(const char *path)
{
    AUTO(char) padded = text_format("/%s/", path);
    return strcasestr(padded, "/.git/") != NULL;
}

/* Whether a file outside exists is not told either. */
char *tree_resolve(const Tree *tree, const char *from, const char *path, Error *err)
{
    AUTO(char) start = tree_path(tree, from);
    AUTO(char) spelt = tree_spell_out(start, path);
    AUTO(char) real = realpath(spelt, NULL);
    struct stat status;
    bool is_missing = !real && lstat(spelt, &status) != 0;
    const char *below = real ? tree_path_below(tree->top, real) : NULL;
    if (tree_path_below(tree->top, spelt) && is_missing)
        error_set_kind(err, ERROR_NOT_FOUND, "%s does not exist", path);
    else if (!tree_path_below(tree->top, spelt) || !below || is_gits_own(below))
        error_set_kind(err, ERROR_FORBIDDEN,
                       "%s leads outside the files that may be read. If the repository's top is "
                       "higher up, name it with --root",
                       path);
    else
        return text_copy(below);
    return NULL;
}

bool tree_is_folder(const Tree *tree, const char *path)
{
    AUTO(char) whole = tree_path(tree, path);
    struct stat status;
    return stat(whole, &status) == 0 && S_ISDIR(status.st_mode);
}

bool tree_read(const Tree *tree, const char *path, Buffer *content, Error *err)
{
    AUTO(char) resolved = tree_resolve(tree, ".", path, err);
    AUTO(char) whole = resolved ? tree_path(tree, resolved) : NULL;
    struct stat status;
    if (!whole)
        return false;
    if (stat(whole, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set_kind(err, ERROR_INVALID, "%s is not a file", path);
    return file_read(content, whole, MANIFEST_FILE_LIMIT, err);
}

bool tree_list(const Tree *tree, const char *folder, TextList *names, Error *err)
{
    AUTO(char) whole = tree_path(tree, folder);
    DIR *listing = opendir(whole);
    if (!listing)
        return error_set(err, "%s: %s", folder, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            text_list_add(names, entry->d_name);
    closedir(listing);
    text_list_sort(names);
    return true;
}

static bool describe(const Tree *tree, const char *folder, int depth, Buffer *description,
                     Error *err)
{
    SCOPED(TextList) names = {0};
    if (depth > DEPTH_LIMIT || description->length > DESCRIPTION_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "%s has too many files or folders", folder);
    if (!tree_list(tree, folder, &names, err))
        return false;
    VECTOR_EACH (name, &names) {
        AUTO(char) written = tree_join(folder, *name);
        AUTO(char) path = tree_resolve(tree, ".", written, err);
        SCOPED(Buffer) content = {0};
        if (!path ||
            !(tree_is_folder(tree, path) ? describe(tree, path, depth + 1, description, err)
                                         : tree_read(tree, path, &content, err)))
            return false;
        buffer_printf(description, "%s %s\n", written,
                      digest_of(buffer_text(&content), content.length).text);
    }
    return true;
}

bool tree_describe(const Tree *tree, const char *folder, Buffer *description, Error *err)
{
    return describe(tree, folder, 0, description, err);
}
