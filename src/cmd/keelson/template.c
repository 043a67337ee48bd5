#include "chart_input.h"
#include "commands.h"
#include "keelson/base/built_in.h"
#include "keelson/base/flags.h"
#include "keelson/sandbox/sandbox.h"
#include "names.h"
#include "template_output.h"
#include "values_input.h"

#define NO_EFFECT "accepted as by Helm, to no effect"

enum {
    RELEASE_NAME_LIMIT = 53
};

typedef struct {
    TextList operands;
    const char *name_template;
    const char *namespace;
    const char *kube_version;
    TextList api_flags;
    bool is_upgrade;
    bool skip_schema;
    bool warn_unused;
    ChartInput chart;
    ValuesInput values;
    TemplateOutput output;
} Job;

static void job_clear(Job *job)
{
    text_list_clear(&job->operands);
    text_list_clear(&job->api_flags);
    chart_input_clear(&job->chart);
    values_input_clear(&job->values);
    text_list_clear(&job->output.show_only);
}
DEFINE_SCOPED(Job, job_clear)

/* These flags of Helm's take a value only after "=", which a Flag cannot say. */
static void drop_optional_values(int argc, char **argv)
{
    static const char *const words[] = {"--dry-run=client", "--dry-run=true", "--wait=watcher",
                                        "--wait=hookOnly", "--wait=legacy"};
    for (int i = 1; i < argc; i++)
        for (size_t word = 0; word < LENGTH(words); word++)
            if (text_equal(argv[i], words[word]))
                *strchr(argv[i], '=') = '\0';
}

static FlagsResult parse_flags(Job *job, int argc, char **argv, Error *err)
{
    TextList *set = job->values.assignments;
    TemplateOutput *output = &job->output;
    bool unused_switch = false;
    const char *unused_text = NULL;
    const Flag flags[] = {
        {"namespace", 'n', "NAMESPACE", "the release's namespace", .text = &job->namespace},
        {"values", 'f', "FILE", "a values file, or - for standard input",
         .list = &job->values.file_flags},
        {"set", 0, "PATH=VALUE,...", "set values", .list = &set[ASSIGN_TYPED]},
        {"set-string", 0, "PATH=TEXT,...", "set values to strings", .list = &set[ASSIGN_STRING]},
        {"set-json", 0, "PATH=JSON,...", "set values to JSON", .list = &set[ASSIGN_JSON]},
        {"set-file", 0, "PATH=FILE,...", "set values to files' text", .list = &set[ASSIGN_FILE]},
        {"set-literal", 0, "PATH=TEXT", "set one value, as it is", .list = &set[ASSIGN_LITERAL]},
        {"kube-version", 0, "VERSION", "the Kubernetes version (" DEFAULT_KUBE_VERSION ")",
         .text = &job->kube_version},
        {"api-versions", 'a', "API,...", "add to .Capabilities.APIVersions",
         .list = &job->api_flags},
        {"is-upgrade", 0, NULL, "render as for an upgrade", .enabled = &job->is_upgrade},
        {"name-template", 0, "TEMPLATE", "make the release's name", .text = &job->name_template},
        {"skip-schema-validation", 0, NULL, "ignore values.schema.json",
         .enabled = &job->skip_schema},
        {"warn-unused", 0, NULL, "warn of values that nothing reads", .enabled = &job->warn_unused},
        {"include-crds", 0, NULL, "also print crds/", .enabled = &output->include_crds},
        {"no-hooks", 0, NULL, "leave out the hooks", .enabled = &output->no_hooks},
        {"skip-tests", 0, NULL, "leave out the test hooks", .enabled = &output->skip_tests},
        {"show-only", 's', "PATTERN", "print only these templates", .list = &output->show_only},
        {"output-dir", 0, "DIRECTORY", "write files there", .text = &output->directory},
        {"release-name", 0, NULL, "with --output-dir, add a folder named for the release",
         .enabled = &output->under_release_name},
        {"atomic", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"create-namespace", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"debug", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"dependency-update", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"description", 0, "TEXT", NO_EFFECT, .text = &unused_text},
        {"devel", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"disable-openapi-validation", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"dry-run", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"force", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"force-conflicts", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"force-replace", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"generate-name", 'g', NULL, NO_EFFECT, .enabled = &unused_switch},
        {"hide-notes", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"insecure-skip-tls-verify", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"labels", 'l', "LABELS", NO_EFFECT, .text = &unused_text},
        {"pass-credentials", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"plain-http", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"render-subchart-notes", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"replace", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"rollback-on-failure", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"server-side", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"skip-crds", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"take-ownership", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"timeout", 0, "DURATION", NO_EFFECT, .text = &unused_text},
        {"version", 0, "RANGE", NO_EFFECT, .text = &unused_text},
        {"wait", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
        {"wait-for-jobs", 0, NULL, NO_EFFECT, .enabled = &unused_switch},
    };
    const Syntax syntax = {
        .usage = "keelson template [NAME] CHART [FLAG...]",
        .summary = "Prints what `helm template` prints for CHART, a directory or a .tgz.",
        .flags = flags,
        .flag_count = LENGTH(flags),
        .min_operands = 1,
        .max_operands = 2,
    };
    drop_optional_values(argc, argv);
    return flags_parse(&syntax, argc, argv, &job->operands, err);
}

static bool choose_name(Job *job, Buffer *name, Error *err)
{
    if (job->operands.count == 2 && job->name_template)
        return error_set(err, "give either a NAME or --name-template");
    if (job->name_template) {
        AUTO(Engine) engine = engine_new(&job->chart.arena, &(EngineOptions){0});
        if (!engine_parse(engine, "--name-template", span_of(job->name_template), err) ||
            !engine_render(engine, "--name-template", VALUE_NIL, name, err))
            return false;
    } else {
        buffer_append_text(name,
                           job->operands.count == 2 ? job->operands.items[0] : "release-name");
    }
    return name_is_valid(buffer_text(name), RELEASE_NAME_LIMIT) ||
           error_set(err,
                     "the release name \"%s\" must be up to %d lower-case letters, digits, dashes "
                     "and dots",
                     buffer_text(name), RELEASE_NAME_LIMIT);
}

static bool render_confined(void *context, Buffer *out, Error *err)
{
    Job *job = context;
    SCOPED(Buffer) name = {0};
    SCOPED(TextList) api_versions = {0};
    render_default_api_versions(&api_versions);
    VECTOR_EACH (flag, &job->api_flags)
        text_list_split(&api_versions, *flag, ',');
    if (!choose_name(job, &name, err))
        return false;

    SCOPED(Render) render = {
        .arena = &job->chart.arena,
        .release_name = buffer_text(&name),
        .namespace = text_is_empty(job->namespace) ? "default" : job->namespace,
        .revision = 1,
        .upgrade = job->is_upgrade,
        .kube_version = text_is_empty(job->kube_version) ? DEFAULT_KUBE_VERSION : job->kube_version,
        .api_versions = &api_versions,
        .skip_schema = job->skip_schema,
        .track_values = job->warn_unused,
    };
    bool rendered = (render.config = values_input_merge(&job->values, err)) &&
                    (render.chart = chart_input_load(&job->chart, err)) &&
                    render_prepare(&render, err) && render_templates(&render, err);
    VECTOR_EACH (document, &render.documents) {
        if (document->hook != HOOK_UNKNOWN)
            continue;
        AUTO(char) warning = text_format("%s: an unknown hook is left out", document->source);
        text_list_add_once(&render.warnings, warning);
    }
    unused_add_warnings(&render.unused, &render.warnings);
    command_warn(&render.warnings);
    return rendered && template_output_compose(&job->output, &render, out, err);
}

bool command_template(int argc, char **argv, Error *err)
{
    SCOPED(Job) job = {.namespace = getenv("HELM_NAMESPACE")};
    FlagsResult parsed = parse_flags(&job, argc, argv, err);
    if (parsed != FLAGS_PARSED)
        return parsed == FLAGS_HELP_SHOWN;
    if (!chart_input_read(&job.chart, job.operands.items[job.operands.count - 1], err) ||
        !values_input_read(&job.values, err))
        return false;

    engine_preload();
    SCOPED(Buffer) composed = {0};
    return sandbox_call(render_confined, &job, &composed, err) &&
           template_output_deliver(&job.output, span_of_buffer(&composed), err);
}
