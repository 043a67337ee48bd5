/* Follows Flux Kustomizations. What one builds may hold others, patch them, or give them variables,
 * so the builds are brought up to date round after round, as Flux itself would. */
#include "keelson/base/base64.h"
#include "keelson/object/encryption.h"
#include "keelson/object/ref.h"
#include "stage.h"

#define KUSTOMIZE_GROUP "kustomize.toolkit.fluxcd.io"
#define GENERATOR_GROUP "source.extensions.fluxcd.io"

enum {
    ROUND_LIMIT = 24,
    BUILD_LIMIT = 5000,
};

typedef VECTOR(Build *) Builds;

/* One look at the objects that there are so far. */
typedef struct {
    Checkout *checkout;
    Builder *builder;
    const Tree *tree;
    Builds due;
    TextSet names;
    TextSet followed_sources;
    Json *elsewhere; /* borrowed: what find_elsewhere() has answered */
} Round;

static void round_clear(Round *round)
{
    VECTOR_EACH (build, &round->due)
        build_free(*build);
    free(round->due.items);
    text_set_clear(&round->names);
    text_set_clear(&round->followed_sources);
}
DEFINE_SCOPED(Round, round_clear)

static bool is_named(const Json *object, const char *kind, const char *namespace, const char *name)
{
    const char *own = json_text(object, "metadata", "namespace");
    return json_text_is(object, name, "metadata", "name") && json_text_is(object, kind, "kind") &&
           (!*own || !*namespace || text_equal(own, namespace));
}

static const FileObject *find_in_files(const Round *round, const char *kind, const char *namespace,
                                       const char *name)
{
    VECTOR_EACH (object, &round->checkout->objects)
        if (is_named((*object)->body, kind, namespace, name))
            return *object;
    return NULL;
}

/* Borrowed, and NULL if nothing has it. */
static bool find_variables(Round *round, Build *build, const Json *reference, const Json **found,
                           Error *err)
{
    const Builder *builder = round->builder;
    const char *kind = json_text(reference, "kind"), *name = json_text(reference, "name");
    const char *namespace = json_text(build->flux, "metadata", "namespace");
    JSON_EACH (assumed, builder->assumed)
        if (is_named(assumed, kind, namespace, name))
            *found = assumed;
    const FileObject *written = *found ? NULL : find_in_files(round, kind, namespace, name);
    if (written) {
        *found = written->body;
        text_list_add_once(&build->variable_files, written->file);
    }
    if (!builder->find_elsewhere || (*found && !object_is_encrypted(*found)))
        return true;
    AUTO(char) key = text_format("%s/%s/%s", kind, namespace, name);
    Json *live = json_at(round->elsewhere, key);
    if (!live && !builder->find_elsewhere(builder->argument, kind, namespace, name, &live, err))
        return false;
    if (!json_at(round->elsewhere, key))
        json_set(round->elsewhere, key, live ? live : json_string(NULL));
    *found = json_first(live) ? live : *found;
    return true;
}

static void set_variable(Json *variables, const char *name, const char *value)
{
    SCOPED(TextList) lines = {0};
    text_list_split(&lines, value, '\n');
    AUTO(char) joined = text_list_join(&lines, "");
    json_set_text(variables, name, joined);
}

static void add_variables(Checkout *checkout, Json *variables, const Json *object)
{
    static const char *const sections[] = {"data", "stringData"};
    bool is_secret = json_text_is(object, "Secret", "kind");
    bool is_encrypted = object_is_encrypted(object);
    for (size_t i = 0; i < LENGTH(sections); i++) {
        JSON_EACH (entry, json_at(object, sections[i])) {
            const char *text = json_as_text(entry);
            SCOPED(Buffer) decoded = {0};
            if (is_secret && i == 0 && base64_decode(&decoded, text, strlen(text)))
                text = buffer_text(&decoded);
            if (is_encrypted)
                json_set(variables, json_key(entry), json_string(NULL));
            else
                set_variable(variables, json_key(entry), text);
            if (is_secret && !is_encrypted)
                text_list_add_once(&checkout->secrets, text);
        }
    }
}

static bool gather_variables(Round *round, Build *build, Error *err)
{
    const Json *post_build = json_at(build->flux, "spec", "postBuild");
    if (!json_first(json_at(post_build, "substituteFrom")) &&
        !json_first(json_at(post_build, "substitute")))
        return true;
    build->variables = json_object();
    JSON_EACH (reference, json_at(post_build, "substituteFrom")) {
        const Json *object = NULL;
        if (!find_variables(round, build, reference, &object, err))
            return false;
        add_variables(round->checkout, build->variables, object);
    }
    JSON_EACH (variable, json_at(post_build, "substitute")) {
        AUTO(char) printed = json_type(variable) == JSON_STRING ? NULL : json_print(variable);
        set_variable(build->variables, json_key(variable),
                     printed ? printed : json_as_text(variable));
    }
    return true;
}

static char *name_source(const Json *reference)
{
    return text_format("%s %s", json_text(reference, "kind"), json_text(reference, "name"));
}

/* Nothing in the files says which source they are. It is the one that Flux's bootstrap makes, one
 * that was made by other means, or one whose paths are here. */
static bool is_surely_this_repository(const Json *reference, const void *argument)
{
    const Round *round = argument;
    AUTO(char) source = name_source(reference);
    const char *name = json_text(reference, "name");
    return text_equal(name, "flux-system") || text_set_has(&round->followed_sources, source) ||
           (json_text_is(reference, "GitRepository", "kind") &&
            !find_in_files(round, "GitRepository", "", name));
}

static void find_copies(const Round *round, Build *build)
{
    const Json *reference = json_at(build->flux, "spec", "sourceRef");
    const char *name = json_text(reference, "name");
    bool is_exact = true;
    if (!json_text_is(reference, "ExternalArtifact", "kind"))
        return;
    VECTOR_EACH (object, &round->checkout->objects)
        if (!build->copies && object_is((*object)->body, GENERATOR_GROUP, "ArtifactGenerator"))
            build->copies = artifact_list_copies((*object)->body, name, is_surely_this_repository,
                                                 round, &is_exact);
    if (build->copies && !is_exact)
        VECTOR_PUSH(&build->notes,
                    text_format("The generated artifact %s is taken to have this repository's "
                                "folders whole, with no file picked or merged",
                                name));
}

static char *find_folder(const Round *round, const Json *flux, const Json *copies, Error *err)
{
    const char *written = json_text(flux, "spec", "path");
    AUTO(char) path =
        artifact_resolve(round->tree, copies, NULL, written + strspn(written, "/"), err);
    if (path && !tree_is_folder(round->tree, path))
        error_set_kind(err, ERROR_INVALID, "%s is not a folder", written);
    return path && tree_is_folder(round->tree, path) ? TAKE(path) : NULL;
}

static Build *find_build(const Checkout *checkout, const Tree *tree, const char *name)
{
    VECTOR_EACH (build, &checkout->builds)
        if ((*build)->tree == tree && text_equal((*build)->name, name))
            return *build;
    return NULL;
}

static Build *begin_build(Round *round, const FileObject *object)
{
    const Checkout *base = round->checkout->base;
    AUTO(char) title = object_title(object->body);
    AUTO(char) name = text_set_add(&round->names, title)
                          ? text_copy(title)
                          : text_format("%s in %s", title, object->file);
    Build *build =
        build_new(name, round->tree, base && base->trees.count ? *base->trees.items : NULL, NULL);
    build->flux = json_copy(object->body);
    build->flux_file = text_copy(object->file);
    find_copies(round, build);

    const Json *reference = json_at(object->body, "spec", "sourceRef");
    SCOPED(Error) failure = {0};
    AUTO(char) path = find_folder(round, object->body, build->copies, &failure);
    bool is_here = build->copies || is_surely_this_repository(reference, round);
    bool is_followed = path && (is_here || !text_equal(path, "."));
    build->path = is_followed ? text_copy(path) : NULL;
    build->is_incomplete = !is_followed;
    AUTO(char) source = name_source(reference);
    AUTO(char) message = text_format("spec.path of %s: %s", title, text_or_empty(failure.message));
    if (!path && (is_here || failure.kind == ERROR_FORBIDDEN))
        build_add_problem(build, object->file, 1, message);
    else if (!is_followed)
        VECTOR_PUSH(&build->notes,
                    text_format("%s is not followed, since %s seems to be another repository",
                                title, source));
    return build;
}

static bool consider(Round *round, const FileObject *object, Error *err)
{
    AUTO(Build) build = begin_build(round, object);
    if (build->path && !gather_variables(round, build, err))
        return false;
    AUTO(Json) all = json_build("[%j, %j, %j, %s, %j]", json_at(build->flux, "spec"), build->copies,
                                build->variables, build->path, build->problems);
    build->signature = json_digest(all);
    Build *present = find_build(round->checkout, round->tree, build->name);
    if (present)
        present->is_wanted = true;
    if (!present || !text_equal(present->signature.text, build->signature.text))
        VECTOR_PUSH(&round->due, TAKE(build));
    return true;
}

static bool is_followable(const Round *round, const FileObject *object)
{
    return object->build->tree == round->tree &&
           object_is(object->body, KUSTOMIZE_GROUP, "Kustomization");
}

static bool find_due(Round *round, Error *err)
{
    VECTOR_EACH (build, &round->checkout->builds)
        (*build)->is_wanted = !(*build)->flux || (*build)->tree != round->tree;
    VECTOR_EACH (object, &round->checkout->objects) {
        AUTO(char) path =
            is_followable(round, *object) ? find_folder(round, (*object)->body, NULL, NULL) : NULL;
        AUTO(char) source = path && !text_equal(path, ".")
                                ? name_source(json_at((*object)->body, "spec", "sourceRef"))
                                : NULL;
        if (source)
            text_set_add(&round->followed_sources, source);
    }
    VECTOR_EACH (object, &round->checkout->objects)
        if (is_followable(round, *object) && !consider(round, *object, err))
            return false;
    return round->due.count <= BUILD_LIMIT ||
           error_set_kind(err, ERROR_LIMIT, "the files have more than %d Kustomizations",
                          BUILD_LIMIT);
}

static bool holds_own_file(const Build *build)
{
    AUTO(char) prefix = tree_join(text_or_empty(build->path), "");
    return build->path && text_starts_with(build->flux_file, prefix);
}

/* One that builds its own folder may patch all the others, so their builds wait for it. */
static void put_off_others(Builds *due)
{
    size_t count = 0;
    VECTOR_EACH (build, due)
        count += holds_own_file(*build);
    for (size_t i = due->count; count && i-- > 0;) {
        if (holds_own_file(due->items[i]))
            continue;
        build_free(due->items[i]);
        VECTOR_REMOVE(due, &due->items[i]);
    }
}

static bool run_due(Round *round, Error *err)
{
    Checkout *checkout = round->checkout;
    Builds runnable = {0};
    VECTOR_EACH (build, &round->due)
        if ((*build)->path)
            VECTOR_PUSH(&runnable, *build);
    bool has_run = kustomize_run(round->builder, runnable.items, runnable.count, err);
    free(runnable.items);
    VECTOR_EACH (build, &round->due) {
        Build *replaced = find_build(checkout, round->tree, (*build)->name);
        if (replaced)
            replaced->is_wanted = false;
        build_complete(*build, checkout->base);
        VECTOR_PUSH(&checkout->builds, TAKE(*build));
    }
    return has_run;
}

/* Tells whether there were any. */
/* What a Kustomization builds counts only as that one builds it. */
static bool is_superseded(const Checkout *checkout, const Build *build)
{
    VECTOR_EACH (other, &checkout->builds)
        if ((*other)->flux && (*other)->tree == build->tree && build->input_list.count &&
            (*other)->objects.count && text_set_has(&(*other)->inputs, build->input_list.items[0]))
            return true;
    return false;
}

static void list_objects(Checkout *checkout)
{
    checkout->objects.count = 0;
    VECTOR_EACH (build, &checkout->builds) {
        (*build)->is_superseded = !(*build)->flux && is_superseded(checkout, *build);
        VECTOR_EACH (object, &(*build)->objects)
            if (!(*build)->is_superseded)
                VECTOR_PUSH(&checkout->objects, object);
    }
}

bool following_run(Checkout *checkout, Builder *builder, const Tree *tree, Error *err)
{
    AUTO(Json) elsewhere = json_object();
    list_objects(checkout);
    for (int count = 0; tree; count++) {
        SCOPED(Round) round = {
            .checkout = checkout, .builder = builder, .tree = tree, .elsewhere = elsewhere};
        if (count == ROUND_LIMIT)
            return error_set_kind(err, ERROR_LIMIT,
                                  "the Flux Kustomizations still change each other after %d rounds",
                                  ROUND_LIMIT);
        if (!find_due(&round, err))
            return false;
        put_off_others(&round.due);
        if (!run_due(&round, err))
            return false;
        bool has_dropped = builds_drop_unwanted(checkout);
        list_objects(checkout);
        if (!has_dropped && !round.due.count)
            break;
    }
    return true;
}
