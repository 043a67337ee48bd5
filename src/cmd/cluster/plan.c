#include <errno.h>
#include <unistd.h>

#include "invocation.h"
#include "keelson/base/built_in.h"
#include "keelson/object/ref.h"
#include "keelson/operator/tools.h"
#include "output.h"
#include "plan_text.h"

typedef struct {
    TextList files;
    TextList deletions;
    TextList charts;
    TextList outputs;
    TextList apis;
    TextList assumed;
    const char *base;
    const char *cache_dir;
} Given;

static void given_clear(Given *given)
{
    TextList *lists[] = {&given->files,   &given->deletions, &given->charts,
                         &given->outputs, &given->apis,      &given->assumed};
    for (size_t i = 0; i < LENGTH(lists); i++)
        text_list_clear(lists[i]);
}
DEFINE_SCOPED(Given, given_clear)

static void plan_request_clear(PlanRequest *request)
{
    VECTOR_EACH (chart, &request->charts) {
        free(chart->release);
        buffer_clear(&chart->archive);
    }
    free(request->charts.items);
    text_list_clear(&request->apis);
}
DEFINE_SCOPED(PlanRequest, plan_request_clear)

static void print_json(Json *plans)
{
    JSON_EACH (plan, plans)
        output_json(plan);
}

typedef void Printer(Json *plans);

/* `output` is FORMAT or FORMAT=FILE. */
static Printer *find_printer(const char *output, Error *err)
{
    static const struct {
        const char *name;
        Printer *print;
    } formats[] = {{"text", plan_print_text},
                   {"json", print_json},
                   {"markdown", plan_print_markdown},
                   {"github", plan_print_annotations}};
    AUTO(char) name = text_format("%.*s", (int)strcspn(output, "="), output);
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (text_equal(name, formats[i].name))
            return formats[i].print;
    error_set(err, "--output takes text, json, markdown or github, not \"%s\"", name);
    return NULL;
}

static bool print_as(const char *output, const Json *plans, Error *err)
{
    const char *equals = strchr(output, '=');
    FILE *file = equals ? fopen(equals + 1, "we") : NULL;
    if (equals && !file)
        return error_set(err, "cannot write %s: %s", equals + 1, strerror(errno));
    AUTO(Json) own = json_copy(plans);
    output_redirect(file);
    find_printer(output, NULL)(own);
    output_redirect(NULL);
    return !file || fclose(file) == 0 ||
           error_set(err, "cannot write %s: %s", equals + 1, strerror(errno));
}

/* A path may have an "=" of its own. */
static bool load_charts(const TextList *flags, GivenCharts *charts, Error *err)
{
    VECTOR_EACH (flag, flags) {
        const char *equals = access(*flag, F_OK) == 0 ? NULL : strchr(*flag, '=');
        VECTOR_PUSH(charts,
                    (GivenChart){.release = equals
                                                ? text_format("%.*s", (int)(equals - *flag), *flag)
                                                : NULL});
        if (!chart_file_read(equals ? equals + 1 : *flag, &charts->items[charts->count - 1].archive,
                             err))
            return error_wrap(err, "--chart");
    }
    return true;
}

static Json *name_releases(const TextList *names, const char *namespace)
{
    Json *releases = json_array();
    VECTOR_EACH (name, names) {
        const char *slash = strchr(*name, '/');
        AUTO(char) own = slash ? text_format("%.*s", (int)(slash - *name), *name) : NULL;
        json_append(releases, json_build("{'metadata': {'namespace': %s, 'name': %s}}",
                                         own ? own : namespace, slash ? slash + 1 : *name));
    }
    return releases;
}

static bool add_all(Checkout *checkout, Builder *builder, const TextList *paths, Error *err)
{
    VECTOR_EACH (path, paths)
        if (!checkout_add(checkout, builder, *path, err))
            return false;
    return true;
}

static bool find_in_cluster(void *argument, const char *kind, const char *namespace,
                            const char *name, Json **object, Error *err)
{
    const Invocation *call = argument;
    AUTO(char) path = kube_path("v1", text_equal(kind, "Secret") ? "secrets" : "configmaps",
                                *namespace ? namespace : call->namespace, name);
    return !*name || kube_find(call->kube, path, 0, object, err) ||
           error_wrap(err, "reading the variables in %s %s", kind, name);
}

static bool has_inputs(const Checkout *files)
{
    VECTOR_EACH (object, &files->objects) {
        const char *kind = json_text((*object)->body, "kind");
        if (text_ends_with(kind, "Release") || text_ends_with(kind, "Repository") ||
            text_equal(kind, "HelmChart") || text_equal(kind, "ConfigMap") ||
            text_equal(kind, "Secret"))
            return true;
    }
    return json_first(files->problems) != NULL;
}

static Json *plan_in_cluster(Invocation *call, const Given *given, PlanRequest request, Error *err)
{
    SCOPED(Checkout) files = {0};
    if (request.kube_version || given->apis.count || given->assumed.count) {
        error_set(err, "--kube-version, --api-versions and --assume are for a plan with --base");
        return NULL;
    }
    request.builder->find_elsewhere = find_in_cluster;
    request.builder->argument = call;
    if (!invocation_connect(call, err) || !add_all(&files, request.builder, &given->files, err))
        return NULL;
    if (!has_inputs(&files) && !given->deletions.count) {
        error_set(err, "no ChartRelease was given; name a file that holds one with -f");
        return NULL;
    }
    AUTO(Json) deleted = name_releases(&given->deletions, call->namespace);
    request.files = &files;
    request.deleted = deleted;
    request.namespace = call->namespace;
    return plan_against_cluster(call->kube, &request, err);
}

/* A change may add the folder, or remove it; but then the folder above it is there. */
static bool add_sides(Checkout *base, Checkout *head, Builder *builder, const Given *given,
                      Error *err)
{
    const char *paths[] = {given->base, given->files.items[0]};
    Checkout *sides[] = {base, head};
    for (size_t i = 0; i < LENGTH(sides); i++) {
        SCOPED(Error) failure = {0};
        if (checkout_add(sides[i], builder, paths[i], &failure))
            continue;
        if (failure.kind != ERROR_NOT_FOUND || access(paths[!i], F_OK) != 0 ||
            !tree_would_hold(paths[i], builder->root))
            return error_move(err, &failure);
    }
    return true;
}

static bool load_assumed(Checkout *assumed, Builder *builder, const TextList *paths,
                         Json *configmaps, Error *err)
{
    if (!add_all(assumed, builder, paths, err))
        return false;
    JSON_EACH (problem, assumed->problems)
        return error_set(err, "%s:%d: %s", json_text(problem, "file"),
                         (int)json_integer(problem, "line"), json_text(problem, "message"));
    VECTOR_EACH (object, &assumed->objects)
        if (object_is((*object)->body, "", "ConfigMap"))
            json_append(configmaps, json_copy((*object)->body));
    return true;
}

/* What was passed over matters most when nothing was found, and then no result carries it. */
static void tell_notes(const Checkout *files)
{
    VECTOR_EACH (note, &files->notes) {
        AUTO(char) printable = text_printable(*note, SIZE_MAX);
        fprintf(stderr, "Note: %s\n", printable);
    }
}

static Json *plan_in_files(const Invocation *call, const Given *given, PlanRequest request,
                           Error *err)
{
    SCOPED(Checkout) assumed = {0};
    SCOPED(Checkout) base = {0};
    SCOPED(Checkout) head = {.base = &base};
    AUTO(Json) configmaps = json_array();
    if (given->files.count != 1 || given->deletions.count) {
        error_set(err, "--base takes one -f and no --delete: what the files lack is deleted");
        return NULL;
    }
    if (!load_assumed(&assumed, request.builder, &given->assumed, configmaps, err))
        return NULL;
    request.builder->assumed = configmaps;
    request.builder->uses_placeholders = true;
    if (!add_sides(&base, &head, request.builder, given, err))
        return NULL;
    request.files = &head;
    request.assumed = &assumed;
    request.namespace = call->namespace ? call->namespace : "default";
    request.kube_version = request.kube_version ? request.kube_version : DEFAULT_KUBE_VERSION;
    Json *plans = plan_against_base(&request, err);
    if (plans && !json_first(plans))
        tell_notes(&head);
    return plans;
}

/* An error outranks a refusal, and a refusal changes. */
static bool conclude(Invocation *call, const Json *plans, Error *err)
{
    SCOPED(TextList) errors = {0};
    JSON_EACH (plan, plans) {
        AUTO(char) title = plan_title(plan);
        if (json_text_is(plan, "error", "result"))
            VECTOR_PUSH(&errors, text_format("%s: %s", title, json_text(plan, "message")));
        else if (json_text_is(plan, "refused", "result"))
            call->exit_status = EXIT_REFUSED;
        else if (json_text_is(plan, "changes", "result") && !call->exit_status)
            call->exit_status = EXIT_CHANGES;
    }
    AUTO(char) message = text_list_join(&errors, "\n");
    return !errors.count || error_set(err, "%s", message);
}

static bool parse(Invocation *call, Given *given, PlanRequest *request, Error *err)
{
    Builder *builder = request->builder;
    const Flag flags[] = {
        {"filename", 'f', "PATH",
         "a file or folder of releases, and of the objects that are applied with them",
         .list = &given->files},
        {"base", 0, "FOLDER", "the same folder before the change; no cluster is then asked",
         .text = &given->base},
        {"root", 0, "FOLDER",
         "the repository's top, from each folder (default: the Git checkout's)",
         .text = &builder->root},
        {"kube-version", 0, "VERSION",
         "with --base: the cluster's (default " DEFAULT_KUBE_VERSION ")",
         .text = &request->kube_version},
        {"api-versions", 0, "API,...", "with --base: further APIs that the cluster serves",
         .list = &given->apis},
        {"assume", 0, "FILE", "with --base: ConfigMaps and repository logins that the cluster has",
         .list = &given->assumed},
        {"allow-remote-bases", 0, NULL, "let kustomize fetch what a kustomization names by URL",
         .enabled = &builder->allows_remote_bases},
        {"delete", 0, "[NAMESPACE/]NAME", "a ChartRelease that the change deletes",
         .list = &given->deletions},
        {"chart", 0, "[[NAMESPACE/]NAME=]PATH", "a chart folder or archive to use for a release",
         .list = &given->charts},
        CACHE_FLAG(&given->cache_dir),
        OPERATOR_FLAG(call),
        {"output", 'o', "FORMAT[=FILE]", "text (default), json, markdown or github",
         .list = &given->outputs},
        NAMESPACE_FLAG(call),
        CLUSTER_FLAGS(call),
    };
    Syntax syntax = {
        .usage = "keelson plan [-f PATH]... [--base FOLDER] [FLAG...]",
        .summary =
            "Shows what the operator would do with a change, and writes nothing.\nExits 0 "
            "for no change, 2 for changes, 3 for a refusal and 1 for an error.\n\n"
            "Example: keelson plan -f pr/clusters/prod --base main/clusters/prod -o markdown",
        .flags = flags,
        .flag_count = LENGTH(flags),
    };
    if (!invocation_parse(call, &syntax, err))
        return false;
    if (!given->outputs.count)
        text_list_add(&given->outputs, "text");
    VECTOR_EACH (output, &given->outputs)
        if (!find_printer(*output, err))
            return false;
    VECTOR_EACH (apis, &given->apis)
        text_list_split(&request->apis, *apis, ',');
    return load_charts(&given->charts, &request->charts, err);
}

bool command_plan(Invocation *call, Error *err)
{
    SCOPED(Given) given = {0};
    SCOPED(Builder) builder = {.progress = isatty(STDERR_FILENO) ? output_progress : NULL};
    SCOPED(PlanRequest) request = {.builder = &builder};
    if (!parse(call, &given, &request, err))
        return false;
    request.operator_namespace = invocation_operator_namespace(call);
    json_prefer_speed();
    AUTO(char) cache = invocation_cache_folder(given.cache_dir);
    request.cache_folder = cache;
    AUTO(Json) plans = given.base ? plan_in_files(call, &given, request, err)
                                  : plan_in_cluster(call, &given, request, err);
    if (builder.progress)
        builder.progress(NULL, 0, 0);
    VECTOR_EACH (output, &given.outputs)
        if (!plans || !print_as(*output, plans, err))
            return false;
    return conclude(call, plans, err);
}
