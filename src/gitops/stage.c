#include "stage.h"

#include <errno.h>
#include <sys/stat.h>

#include "keelson/base/file.h"
#include "references.h"
#include "staged_names.h"

enum {
    DEPTH_LIMIT = 64,
    FILE_LIMIT = 50000,
    SIZE_LIMIT = 256 << 20,
};

/* Of one build. */
typedef struct {
    Builder *builder;
    Build *build;
    bool checks_files;
    TextList open_folders;
    size_t files;
    size_t bytes;
    Error failure; /* what ends the command */
} Staging;

static void staging_clear(Staging *staging)
{
    text_list_clear(&staging->open_folders);
    error_clear(&staging->failure);
}
DEFINE_SCOPED(Staging, staging_clear)

typedef struct {
    char *name;
    Buffer content;
} Copy;

/* One kustomization. */
typedef struct {
    Staging *staging;
    const char *folder;
    char *file;
    Buffer text; /* of `file`; empty if it is generated */
    VECTOR(Copy) copies;
} Folder;

static void folder_clear(Folder *folder)
{
    VECTOR_EACH (copy, &folder->copies) {
        free(copy->name);
        buffer_clear(&copy->content);
    }
    free(folder->copies.items);
    free(folder->file);
    buffer_clear(&folder->text);
}
DEFINE_SCOPED(Folder, folder_clear)

/* Takes `content` over. */
static char *add_copy(Folder *folder, const char *path, Buffer *content)
{
    char *name = staged_name_give(folder->staging->builder, path, content);
    VECTOR_PUSH(&folder->copies, (Copy){.name = text_copy(name), .content = TAKE(*content)});
    return name;
}

/* Names the line of the kustomization on which `written` stands. */
static void complain(const Folder *folder, const char *written, const char *message)
{
    const char *text = buffer_text(&folder->text);
    const char *found = strstr(text, written);
    int line = 1;
    for (; found && text < found; text++)
        line += *text == '\n';
    build_add_problem(folder->staging->build, folder->file, line, message);
}

static char *leave_out(const Folder *folder, const char *written, const char *message)
{
    complain(folder, written, message);
    folder->staging->build->is_incomplete = true;
    return NULL;
}

static bool count_in(Staging *staging, const Buffer *content, Error *err)
{
    staging->bytes += content->length;
    return (++staging->files <= FILE_LIMIT && staging->bytes <= SIZE_LIMIT) ||
           error_set_kind(err, ERROR_LIMIT, "one build is limited to %d files and %d MiB",
                          FILE_LIMIT, SIZE_LIMIT >> 20);
}

static bool check_objects(const Json *documents, int *line, Error *err)
{
    JSON_EACH (document, documents) {
        AUTO(Json) objects = json_array();
        *line = (int)json_integer(document, "line");
        if (!files_take_objects(document, objects, err))
            return false;
        JSON_EACH (object, objects)
            if (!*json_text(object, "metadata", "name"))
                return error_set(err, "a %s has no metadata.name", json_text(object, "kind"));
    }
    return true;
}

/* The documents of a file. If it has a fault, that is a problem, and the base's file is taken. */
static Json *parse_or_replace(Staging *staging, const char *path, Role role, Buffer *content)
{
    const Tree *base = staging->build->base_tree;
    for (bool is_own = true;; is_own = false) {
        SCOPED(Error) failure = {0};
        int line = 1;
        AUTO(Json) documents =
            files_read_documents(&staging->builder->reader, NULL, content, &line, &failure);
        if (documents && (role != ROLE_RESOURCE || check_objects(documents, &line, &failure)))
            return TAKE(documents);
        if (is_own)
            build_add_problem(staging->build, path, line, failure.message);
        buffer_clear(content);
        if (!is_own || !base || !tree_read(base, path, content, NULL))
            return NULL;
    }
}

static char *stage_entry(void *argument, Role role, const char *written);

/* A file of settings for kustomize's own transformers, which may name further files. */
static char *stage_plugins(Folder *folder, const char *path, const char *written, Buffer *content)
{
    AUTO(Json) documents = parse_or_replace(folder->staging, path, ROLE_PLUGIN, content);
    SCOPED(Buffer) rewritten = {0};
    JSON_EACH (document, documents) {
        Json *settings = json_at(document, "value");
        SCOPED(Error) failure = {0};
        if (json_type(settings) == JSON_NULL)
            continue;
        if (!references_rewrite_plugin(settings, stage_entry, folder, &failure))
            return leave_out(folder, written, failure.message);
        json_write(&rewritten, settings);
        buffer_append_text(&rewritten, "\n---\n");
    }
    return rewritten.length ? add_copy(folder, path, &rewritten) : NULL;
}

static char *stage_file(Folder *folder, Role role, const char *path, const char *written)
{
    Staging *staging = folder->staging;
    SCOPED(Buffer) content = {0};
    SCOPED(Error) failure = {0};
    if (!tree_read(staging->build->tree, path, &content, &failure) ||
        !count_in(staging, &content, &failure))
        return leave_out(folder, written, failure.message);
    build_add_input(staging->build, path);
    if (role == ROLE_PLUGIN)
        return stage_plugins(folder, path, written, &content);
    bool is_checked = staging->checks_files && role != ROLE_DATA && role != ROLE_KEYED_DATA;
    AUTO(Json) documents = is_checked ? parse_or_replace(staging, path, role, &content) : NULL;
    return !is_checked || documents ? add_copy(folder, path, &content) : NULL;
}

static bool looks_remote(const char *written)
{
    const char *dot = strchr(written, '.');
    bool starts_with_host = dot && dot != written && dot < strchrnul(written, '/') &&
                            (strstr(written, "//") || strstr(written, "?ref="));
    return strchr(written, ':') || text_starts_with(written, "github.com/") || starts_with_host;
}

static char *stage_missing(Folder *folder, Role role, const char *written, const Error *failure)
{
    if (failure->kind != ERROR_NOT_FOUND || !looks_remote(written))
        return leave_out(folder, written, failure->message);
    if (folder->staging->builder->allows_remote_bases && role != ROLE_PLUGIN &&
        !strcasestr(written, "file:"))
        return text_copy(written);
    AUTO(char) message = text_format(
        "%s is a remote base, which is fetched only with --allow-remote-bases", written);
    return leave_out(folder, written, message);
}

static char *stage_folder(Staging *staging, const char *path, bool is_top);

static char *stage_subfolder(Folder *folder, Role role, const char *path, const char *written)
{
    Staging *staging = folder->staging;
    AUTO(char) file = kustomization_find(staging->build->tree, path);
    const char *fault = NULL;
    if (role != ROLE_RESOURCE)
        fault = "is a folder, where only a file is taken";
    else if (!file)
        fault = "has no kustomization.yaml";
    else if (text_list_has(&staging->open_folders, path))
        fault = "includes itself";
    else if (staging->open_folders.count > DEPTH_LIMIT || staging->files > FILE_LIMIT)
        fault = "is past the limit on the folders of one build";
    AUTO(char) message = fault ? text_format("%s %s", written, fault) : NULL;
    if (message)
        return leave_out(folder, written, message);
    AUTO(char) name = stage_folder(staging, path, false);
    return name ? text_format("../%s", name) : NULL;
}

static char *stage_entry(void *argument, Role role, const char *written)
{
    Folder *folder = argument;
    const Tree *tree = folder->staging->build->tree;
    SCOPED(Error) failure = {0};
    SCOPED(Buffer) inline_text = {0};
    if (references_is_inline(role, written)) {
        buffer_append_text(&inline_text, written);
        return role == ROLE_PLUGIN ? stage_plugins(folder, folder->file, written, &inline_text)
                                   : add_copy(folder, folder->file, &inline_text);
    }
    AUTO(char) path =
        artifact_resolve(tree, folder->staging->build->copies, folder->folder, written, &failure);
    if (!path)
        return stage_missing(folder, role, written, &failure);
    return (tree_is_folder(tree, path) ? stage_subfolder : stage_file)(folder, role, path, written);
}

static Json *read_kustomization(Folder *folder)
{
    Staging *staging = folder->staging;
    SCOPED(Error) failure = {0};
    build_add_input(staging->build, folder->file);
    if (!tree_read(staging->build->tree, folder->file, &folder->text, &failure) ||
        !count_in(staging, &folder->text, &failure)) {
        complain(folder, "", failure.message);
        return NULL;
    }
    AUTO(Json) documents = parse_or_replace(staging, folder->file, ROLE_DATA, &folder->text);
    JSON_EACH (document, documents)
        if (json_type(json_at(document, "value")) == JSON_OBJECT)
            return json_detach(document, "value");
    return documents ? json_object() : NULL;
}

static Json *generate_kustomization(Folder *folder)
{
    const Build *build = folder->staging->build;
    SCOPED(TextList) paths = {0};
    SCOPED(Error) failure = {0};
    folder->file = text_copy(build->flux_file);
    if (!kustomization_scan(build->tree, folder->folder, &paths, &failure)) {
        complain(folder, "", failure.message);
        return NULL;
    }
    Json *kustomization = json_object();
    size_t skipped = text_equal(folder->folder, ".") ? 0 : strlen(folder->folder) + 1;
    VECTOR_EACH (path, &paths) {
        SCOPED(Buffer) text = {0};
        bool is_other = tree_read(build->tree, *path, &text, NULL) &&
                        (text_ends_with(*path, ".json") || !files_mention_kind(&text, NULL));
        if (!is_other)
            json_append(json_ensure_array(kustomization, "resources"),
                        json_string(*path + skipped));
    }
    return kustomization;
}

static bool write_folder(const Folder *folder, const char *name, const Buffer *text, Error *err)
{
    Builder *builder = folder->staging->builder;
    if (!builder->stage) {
        const char *parent = getenv("TMPDIR");
        AUTO(char) made = text_format("%s/keelson-XXXXXX", text_is_empty(parent) ? "/tmp" : parent);
        if (!mkdtemp(made))
            return error_set(err, "cannot make %s: %s", made, strerror(errno));
        builder->stage = realpath(made, NULL);
    }
    AUTO(char) path = text_format("%s/%s", builder->stage, name);
    if (mkdir(path, S_IRWXU) != 0)
        return errno == EEXIST || error_set(err, "cannot make %s: %s", path, strerror(errno));
    SCOPED(TextSet) written = {0};
    VECTOR_EACH (copy, &folder->copies) {
        AUTO(char) file = tree_join(path, copy->name);
        if (text_set_add(&written, copy->name) && !file_create(file, &copy->content, err))
            return false;
    }
    AUTO(char) file = tree_join(path, "kustomization.yaml");
    return file_create(file, text, err);
}

static char *stage_folder(Staging *staging, const char *path, bool is_top)
{
    Build *build = staging->build;
    SCOPED(Folder) folder = {
        .staging = staging, .folder = path, .file = kustomization_find(build->tree, path)};
    AUTO(Json) kustomization = (folder.file ? read_kustomization : generate_kustomization)(&folder);
    if (kustomization && is_top && build->flux)
        flux_build_edit(build, kustomization);

    SCOPED(Error) failure = {0};
    text_list_add(&staging->open_folders, path);
    bool is_usable =
        kustomization && references_rewrite(kustomization, stage_entry, &folder, &failure);
    free(staging->open_folders.items[--staging->open_folders.count]);
    if (failure.message)
        complain(&folder, "", failure.message);
    build->is_incomplete |= !is_usable;
    if (!is_usable)
        return NULL;

    /* Also, kustomize refuses a kustomization that has nothing at all. */
    json_set(kustomization, "buildMetadata", json_build("['originAnnotations']"));
    SCOPED(Buffer) text = {0};
    json_write(&text, kustomization);
    AUTO(char) name = staged_name_give(staging->builder, folder.file, &text);
    return write_folder(&folder, name, &text, &staging->failure) ? TAKE(name) : NULL;
}

bool stage_build(Builder *builder, Build *build, bool checks_files, Error *err)
{
    SCOPED(Staging) staging = {.builder = builder, .build = build, .checks_files = checks_files};
    json_free(build->problems);
    build->problems = json_array();
    free(build->staged);
    build->staged = stage_folder(&staging, build->path, true);
    return !staging.failure.message || error_move(err, &staging.failure);
}
