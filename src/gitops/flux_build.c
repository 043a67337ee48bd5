/* What Flux adds to a folder before it runs kustomize. */
#include "stage.h"

enum {
    DEPTH_LIMIT = 64
};

char *kustomization_find(const Tree *tree, const char *folder)
{
    static const char *const names[] = {"kustomization.yaml", "kustomization.yml", "Kustomization"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        SCOPED(Error) failure = {0};
        AUTO(char) found = tree_resolve(tree, folder, names[i], &failure);
        if (found || failure.kind != ERROR_NOT_FOUND)
            return tree_join(folder, names[i]);
    }
    return NULL;
}

static bool is_charts_own(const TextList *names, const char *name)
{
    return (text_equal(name, "templates") || text_equal(name, "crds") ||
            text_equal(name, "charts")) &&
           text_list_has(names, "Chart.yaml");
}

static bool scan(const Tree *tree, const char *folder, int depth, TextList *paths, Error *err)
{
    SCOPED(TextList) names = {0};
    if (depth > DEPTH_LIMIT)
        return error_set_kind(err, ERROR_LIMIT, "folders nest deeper than %d", DEPTH_LIMIT);
    if (!tree_list(tree, folder, &names, err))
        return false;
    VECTOR_EACH (name, &names) {
        AUTO(char) path = tree_join(folder, *name);
        if (**name == '.' || is_charts_own(&names, *name))
            continue;
        if (!tree_is_folder(tree, path)) {
            if (files_has_manifest_name(*name))
                text_list_add(paths, path);
            continue;
        }
        AUTO(char) real = tree_resolve(tree, ".", path, NULL);
        if (!text_equal(real, path))
            continue;
        AUTO(char) kustomization = kustomization_find(tree, path);
        if (kustomization)
            text_list_add(paths, path);
        else if (!scan(tree, path, depth + 1, paths, err))
            return false;
    }
    return true;
}

bool kustomization_scan(const Tree *tree, const char *folder, TextList *paths, Error *err)
{
    return scan(tree, folder, 0, paths, err);
}

static void add_images(Json *kustomization, const Json *images)
{
    JSON_EACH (image, images) {
        Json *all = json_ensure_array(kustomization, "images");
        Json *present = json_find(all, "name", json_text(image, "name"));
        if (present)
            json_merge(present, image);
        else
            json_append(all, json_copy(image));
    }
}

static void add_components(const Build *build, Json *kustomization, const Json *spec)
{
    JSON_EACH (component, json_at(spec, "components")) {
        AUTO(char) path = artifact_resolve(build->tree, build->copies, build->path,
                                           json_as_text(component), NULL);
        if (path || !json_is_true(spec, "ignoreMissingComponents"))
            json_append(json_ensure_array(kustomization, "components"), json_copy(component));
    }
}

void flux_build_edit(const Build *build, Json *kustomization)
{
    static const char *const texts[][2] = {{"targetNamespace", "namespace"},
                                           {"namePrefix", "namePrefix"},
                                           {"nameSuffix", "nameSuffix"}};
    const Json *spec = json_at(build->flux, "spec");
    for (size_t i = 0; i < LENGTH(texts); i++)
        if (*json_text(spec, texts[i][0]))
            json_set_text(kustomization, texts[i][1], json_text(spec, texts[i][0]));
    JSON_EACH (patch, json_at(spec, "patches"))
        json_append(json_ensure_array(kustomization, "patches"), json_copy(patch));
    JSON_EACH (patch, json_at(spec, "patchesStrategicMerge")) {
        AUTO(char) text = json_print(patch);
        json_append(json_ensure_array(kustomization, "patchesStrategicMerge"), json_string(text));
    }
    add_components(build, kustomization, spec);
    add_images(kustomization, json_at(spec, "images"));
}
