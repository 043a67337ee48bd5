#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "keelson/base/file.h"
#include "stage.h"
#include "staged_names.h"

enum {
    OPEN_FOLDERS = 4
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    remove(path);
    return 0;
}

void builder_clear(Builder *builder)
{
    if (builder->stage)
        nftw(builder->stage, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(builder->stage);
    file_reader_clear(&builder->reader);
    staged_names_clear(builder);
    text_set_clear(&builder->built);
}

void checkout_clear(Checkout *checkout)
{
    VECTOR_EACH (build, &checkout->builds)
        build_free(*build);
    VECTOR_EACH (tree, &checkout->trees) {
        tree_clear(*tree);
        free(*tree);
    }
    free(checkout->builds.items);
    free(checkout->trees.items);
    free(checkout->objects.items);
    json_free(checkout->problems);
    text_list_clear(&checkout->notes);
    text_list_clear(&checkout->secrets);
}

static bool add_objects(Builder *builder, Build *build, const Buffer *text, int *line, Error *err)
{
    AUTO(Json) objects = json_array();
    if (!files_read_objects(&builder->reader, text, objects, line, err))
        return false;
    for (Json *object; (object = json_shift(objects));)
        build_add_object(build, object, build->path);
    return true;
}

/* A folder may also hold templates and other tools' settings. */
static bool seems_meant(const Build *build, const Buffer *text)
{
    SCOPED(Buffer) earlier = {0};
    if (files_mention_kind(text, "ChartRelease") || files_mention_kind(text, "HelmRelease"))
        return true;
    bool is_old = build->base_tree && tree_read(build->base_tree, build->path, &earlier, NULL) &&
                  text_equal(buffer_text(&earlier), buffer_text(text));
    return !is_old && !strstr(buffer_text(text), "{{") && strstr(buffer_text(text), "apiVersion");
}

static void read_found_file(Builder *builder, Build *build)
{
    SCOPED(Buffer) text = {0};
    SCOPED(Error) failure = {0};
    int line = 1;
    build_add_input(build, build->path);
    bool is_read = tree_read(build->tree, build->path, &text, &failure);
    if (is_read &&
        (!files_mention_kind(&text, NULL) || add_objects(builder, build, &text, &line, &failure)))
        return;
    build->is_incomplete = true;
    if (!is_read || seems_meant(build, &text))
        build_add_problem(build, build->path, line, failure.message);
    else
        VECTOR_PUSH(&build->notes,
                    text_format("%s is skipped, since it is no manifest (line %d: %s)", build->path,
                                line, failure.message));
}

static bool is_component(const Build *build)
{
    SCOPED(Buffer) text = {0};
    return build->input_list.count &&
           tree_read(build->tree, build->input_list.items[0], &text, NULL) &&
           files_mention_kind(&text, "Component");
}

static bool is_part_of_another(const Checkout *checkout, const Build *build)
{
    VECTOR_EACH (other, &checkout->builds)
        if (*other != build && (*other)->tree == build->tree && (*other)->is_wanted &&
            build->input_list.count && text_set_has(&(*other)->inputs, build->input_list.items[0]))
            return true;
    return false;
}

/* A base, a component or a patch is not applied by itself. */
static bool build_found(Checkout *checkout, Builder *builder, const Tree *tree, Error *err)
{
    VECTOR(Build *) due = {0};
    VECTOR_EACH (each, &checkout->builds) {
        Build *build = *each;
        if (build->tree != tree)
            continue;
        if (!build->input_list.count)
            build_add_input(build, build->path);
        build->is_wanted =
            !is_part_of_another(checkout, build) && !(build->staged && is_component(build));
        if (build->is_wanted && build->staged)
            VECTOR_PUSH(&due, build);
        else if (build->is_wanted && !tree_is_folder(tree, build->path))
            read_found_file(builder, build);
    }
    bool has_run = kustomize_run(builder, due.items, due.count, err);
    free(due.items);
    builds_drop_unwanted(checkout);
    VECTOR_EACH (build, &checkout->builds)
        build_complete(*build, checkout->base);
    return has_run;
}

static bool add_folder(Checkout *checkout, Builder *builder, const Tree *tree, Error *err)
{
    const Checkout *base = checkout->base;
    AUTO(char) folder = tree_resolve(tree, ".", tree->folder, err);
    if (!folder)
        return false;
    AUTO(char) kustomization = kustomization_find(tree, folder);
    SCOPED(TextList) paths = {0};
    if (kustomization)
        text_list_add(&paths, folder);
    else if (!kustomization_scan(tree, folder, &paths, err))
        return false;
    VECTOR_EACH (path, &paths) {
        Build *build =
            build_new(*path, tree, base && base->trees.count ? *base->trees.items : NULL, *path);
        VECTOR_PUSH(&checkout->builds, build);
        if (tree_is_folder(tree, *path) && !stage_build(builder, build, false, err))
            return false;
    }
    return build_found(checkout, builder, tree, err);
}

static bool add_file(Checkout *checkout, Builder *builder, const char *path, Error *err)
{
    SCOPED(Buffer) text = {0};
    SCOPED(Error) failure = {0};
    int line = 1;
    if (!file_read(&text, path, MANIFEST_FILE_LIMIT, err))
        return false;
    Build *build = build_new("", NULL, NULL, path);
    VECTOR_PUSH(&checkout->builds, build);
    build->is_incomplete = !add_objects(builder, build, &text, &line, &failure);
    if (build->is_incomplete)
        build_add_problem(build, path, line, failure.message);
    build_complete(build, checkout->base);
    return true;
}

static bool has_equal(const Json *array, const Json *value)
{
    JSON_EACH (item, array)
        if (json_equal(item, value))
            return true;
    return false;
}

static void gather_remarks(Checkout *checkout)
{
    json_free(checkout->problems);
    checkout->problems = json_array();
    VECTOR_EACH (build, &checkout->builds) {
        if ((*build)->is_superseded)
            continue;
        JSON_EACH (problem, (*build)->problems)
            if (!has_equal(checkout->problems, problem))
                json_append(checkout->problems, json_copy(problem));
        VECTOR_EACH (note, &(*build)->notes)
            text_list_add_once(&checkout->notes, *note);
    }
}

bool checkout_add(Checkout *checkout, Builder *builder, const char *path, Error *err)
{
    struct stat status = {0};
    bool is_missing = !text_equal(path, "-") && stat(path, &status) != 0;
    if (is_missing)
        return error_set_kind(err, ERROR_NOT_FOUND, "%s: %s", path, strerror(errno));
    Tree *tree = S_ISDIR(status.st_mode) ? NEW(Tree) : NULL;
    if (tree)
        VECTOR_PUSH(&checkout->trees, tree);
    if (tree && !tree_open(tree, path, builder->root, err))
        return false;
    if (!(tree ? add_folder(checkout, builder, tree, err) : add_file(checkout, builder, path, err)))
        return false;
    if (!following_run(checkout, builder, tree, err))
        return false;
    gather_remarks(checkout);
    return true;
}
