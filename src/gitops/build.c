#include "build.h"

#include "keelson/object/ref.h"

Build *build_new(const char *name, const Tree *tree, const Tree *base_tree, const char *path)
{
    Build *build = NEW(Build);
    *build = (Build){.name = text_copy(name),
                     .tree = tree,
                     .base_tree = base_tree,
                     .path = text_copy(path),
                     .is_wanted = true,
                     .problems = json_array()};
    return build;
}

void build_free(Build *build)
{
    if (!build)
        return;
    VECTOR_EACH (object, &build->objects) {
        json_free(object->body);
        free(object->file);
        text_list_clear(&object->unset);
    }
    free(build->objects.items);
    free(build->name);
    free(build->path);
    json_free(build->flux);
    free(build->flux_file);
    json_free(build->copies);
    json_free(build->variables);
    text_list_clear(&build->variable_files);
    free(build->staged);
    text_set_clear(&build->inputs);
    text_list_clear(&build->input_list);
    json_free(build->problems);
    text_list_clear(&build->notes);
    free(build);
}

void build_add_input(Build *build, const char *file)
{
    if (text_set_add(&build->inputs, file))
        text_list_add(&build->input_list, file);
}

void build_add_problem(Build *build, const char *file, int line, const char *message)
{
    json_append(build->problems,
                json_build("{'file': %s, 'line': %d, 'message': %s}", file, line, message));
}

static bool is_pruned(const Build *build, const Json *body)
{
    static const char mark[] = "kustomize.toolkit.fluxcd.io/prune";
    return (!build->flux || json_is_true(build->flux, "spec", "prune")) &&
           !json_text_is(body, "disabled", "metadata", "labels", mark) &&
           !json_text_is(body, "disabled", "metadata", "annotations", mark);
}

FileObject *build_add_object(Build *build, Json *body, const char *file)
{
    VECTOR_PUSH(&build->objects, (FileObject){.body = body,
                                              .file = text_copy(file),
                                              .tree = build->tree,
                                              .build = build,
                                              .is_pruned = is_pruned(build, body)});
    return &build->objects.items[build->objects.count - 1];
}

void build_complete(Build *build, const Checkout *base)
{
    SCOPED(TextSet) present = {0};
    if (!build->is_incomplete || !base)
        return;
    VECTOR_EACH (object, &build->objects) {
        AUTO(char) key = object_key(object->body);
        text_set_add(&present, key);
    }
    VECTOR_EACH (earlier, &base->objects) {
        AUTO(char) key = object_key((*earlier)->body);
        if (text_equal((*earlier)->build->name, build->name) && !text_set_has(&present, key))
            build_add_object(build, json_copy((*earlier)->body), (*earlier)->file)->tree =
                (*earlier)->tree;
    }
}

bool builds_drop_unwanted(Checkout *checkout)
{
    size_t count = checkout->builds.count;
    for (size_t i = count; i-- > 0;) {
        if (checkout->builds.items[i]->is_wanted)
            continue;
        build_free(checkout->builds.items[i]);
        VECTOR_REMOVE(&checkout->builds, &checkout->builds.items[i]);
    }
    return checkout->builds.count < count;
}
