/* keelson-render: does one job of keelson/base/render_protocol.h, confined from the start. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "frames.h"
#include "keelson/base/arena_vector.h"
#include "keelson/chart/render.h"
#include "keelson/chart/values.h"
#include "keelson/sandbox/sandbox.h"
#include "keelson/value/json.h"
#include "keelson/value/yaml.h"
#include "privacy.h"
#include "search.h"

enum {
    STATUS_USAGE = 2,
    MESSAGE_LIMIT = 8 << 10,
    WARNING_LIMIT = 1 << 10,
    COERCED_KEY_WARNINGS = 10,
};

static const char *const stage_names[] = {
    [STAGE_CHART] = "chart",
    [STAGE_VALUES] = "values",
    [STAGE_KUBE_VERSION] = "kubeVersion",
    [STAGE_RENDER] = "render",
};

typedef struct {
    Arena arena;
    VECTOR(Span) values_files;
    Span archive;
    TextList api_versions;
    Render render;
} Job;

static bool ask_parent(void *context __attribute__((unused)), const LookupRequest *request,
                       Arena *arena, Value *found, Error *err)
{
    Map *question = map_new(arena);
    map_put(question, "apiVersion", value_text(arena, request->api_version));
    map_put(question, "kind", value_text(arena, request->kind));
    map_put(question, "namespace", value_text(arena, request->namespace));
    map_put(question, "name", value_text(arena, request->name));
    Frame answer;
    if (!frame_send_json(FRAME_LOOKUP, question, err) || !frame_receive(arena, &answer, err))
        return false;
    if (answer.type != FRAME_FOUND)
        return error_set(err, "%s", answer.payload.data);
    return json_read(arena, answer.payload, NUMBERS_EXACT, found, err) &&
           (value_kind(*found) == KIND_MAP || error_set(err, "the answer is not an object"));
}

static bool request_field(Value request, const char *name, Kind kind, Value *field, Error *err)
{
    *field = value_kind(request) == KIND_MAP ? map_get(request.map, name) : VALUE_NIL;
    return value_kind(*field) == kind || error_set(err, "the render request lacks \"%s\"", name);
}

static bool read_request(Job *job, Span text, Error *err)
{
    Value request, name, namespace, revision, upgrade, version, apis;
    if (!json_read(&job->arena, text, NUMBERS_EXACT, &request, err) ||
        !request_field(request, "name", KIND_STRING, &name, err) ||
        !request_field(request, "namespace", KIND_STRING, &namespace, err) ||
        !request_field(request, "revision", KIND_INT, &revision, err) ||
        !request_field(request, "upgrade", KIND_BOOL, &upgrade, err) ||
        !request_field(request, "kubeVersion", KIND_STRING, &version, err) ||
        !request_field(request, "apiVersions", KIND_LIST, &apis, err))
        return false;
    for (size_t i = 0; i < apis.list.count; i++)
        if (value_kind(apis.list.items[i]) == KIND_STRING)
            text_list_add(&job->api_versions, apis.list.items[i].string.data);

    Render *render = &job->render;
    render->release_name = name.string.data;
    render->namespace = namespace.string.data;
    render->revision = revision.integer;
    render->upgrade = upgrade.boolean;
    render->kube_version = version.string.data;
    render->api_versions = &job->api_versions;
    render->detail = MANIFEST_OBJECTS;
    render->engine.lookup = ask_parent;
    return true;
}

/* Looks at the keys and not at their spelling, since kubectl has coerced those of spec.values. */
static void warn_of_coerced_keys(TextList *warnings, Value value, Buffer *path)
{
    size_t length = path->length;
    for (size_t i = 0; value_kind(value) == KIND_LIST && i < value.list.count; i++) {
        buffer_printf(path, "[%zu]", i);
        warn_of_coerced_keys(warnings, value.list.items[i], path);
        buffer_truncate(path, length);
    }
    MAP_EACH (entry, value_kind(value) == KIND_MAP ? value.map : NULL) {
        buffer_printf(path, "%s%s", length ? "." : "", entry->key.data);
        bool is_true = span_is(entry->key, "true");
        if ((is_true || span_is(entry->key, "false")) && warnings->count < COERCED_KEY_WARNINGS) {
            AUTO(char) warning = text_format(
                "the values have the key %s: YAML 1.1 reads a bare %s as %s; quote the key to keep "
                "its spelling",
                buffer_text(path), is_true ? "y, yes or on" : "n, no or off", entry->key.data);
            text_list_add(warnings, warning);
        }
        warn_of_coerced_keys(warnings, entry->value, path);
        buffer_truncate(path, length);
    }
}

static bool merge_values(Job *job, Error *err)
{
    Render *render = &job->render;
    for (size_t i = 0; i < job->values_files.count; i++)
        if (!values_merge_file(&job->arena, render->config, job->values_files.items[i], err))
            return error_wrap(err, "values source %zu of %zu", i + 1, job->values_files.count);
    SCOPED(Buffer) path = {0};
    warn_of_coerced_keys(&render->warnings, value_map(render->config), &path);
    return true;
}

/* One file at a time, so that a large bundle is never held whole as JSON. */
static bool send_crds(const Render *render, Error *err)
{
    VECTOR_EACH (file, &render->crds) {
        SCOPED(Arena) scratch = {0};
        Documents documents = {0};
        if (!manifest_add_stream(&scratch, &documents, file->name, file->content, err) ||
            !frame_send_documents(&documents, true, err))
            return false;
    }
    return true;
}

static Value asked_apis(Job *job)
{
    Value list = value_list(&job->arena, &type_list, 0);
    MAP_EACH (entry, job->render.asked_apis)
        value_list_push(&job->arena, &list, value_string_borrowed(entry->key));
    return list;
}

static bool send_done(Job *job, Error *err)
{
    const Render *render = &job->render;
    Value warnings = value_list(&job->arena, &type_list, 0);
    VECTOR_EACH (warning, &render->warnings) {
        AUTO(char) printable = text_printable(*warning, WARNING_LIMIT);
        value_list_push(&job->arena, &warnings, value_text(&job->arena, printable));
    }
    Map *done = map_new(&job->arena);
    map_put(done, "metadata", value_map(render->chart->metadata));
    map_put(done, "defaults", value_map(render->chart->values));
    map_put(done, "config", value_map(render->config));
    map_put(done, "notes", value_string_borrowed(render->notes));
    map_put(done, "warnings", warnings);
    map_put(done, "askedApis", asked_apis(job));
    return frame_send_json(FRAME_DONE, done, err);
}

static void send_failure(Job *job, const char *message)
{
    /* Only templates put values into messages. */
    const Render *render = &job->render;
    AUTO(char) redacted = privacy_redact(
        message, render->stage == STAGE_RENDER ? render->config : NULL, render->chart);
    AUTO(char) printable = text_printable(redacted, MESSAGE_LIMIT);
    Map *failed = map_new(&job->arena);
    map_put(failed, "stage", value_text(&job->arena, stage_names[render->stage]));
    map_put(failed, "message", value_text(&job->arena, printable));
    map_put(failed, "askedApis", asked_apis(job));
    frame_send_json(FRAME_FAILED, failed, NULL);
}

static bool render_chart(Job *job, Error *err)
{
    Render *render = &job->render;
    render->stage = STAGE_CHART;
    if (!(render->chart = chart_load_archive(&job->arena, job->archive, err)))
        return false;
    render->stage = STAGE_VALUES;
    if (!merge_values(job, err) || !render_prepare(render, err))
        return false;
    render->stage = STAGE_CHART;
    return send_crds(render, err) && render_templates(render, err) &&
           frame_send_documents(&render->documents, false, err) && send_done(job, err);
}

static bool parse_manifest(Job *job, Span text, Error *err)
{
    Documents documents = {0};
    return manifest_add_stream(&job->arena, &documents, NULL, text, err) &&
           frame_send_documents(&documents, false, err) &&
           frame_send_json(FRAME_DONE, map_new(&job->arena), err);
}

static bool convert_document(Job *job, Span text, Error *err)
{
    Value value;
    if (!yaml_read(&job->arena, text, NUMBERS_EXACT, &value, err))
        return false;
    Map *done = map_new(&job->arena);
    map_put(done, "value", value);
    return frame_send_json(FRAME_DONE, done, err);
}

static bool serve(Job *job, Error *err)
{
    for (Frame frame; frame_receive(&job->arena, &frame, err);) {
        switch (frame.type) {
        case FRAME_VALUES:
            ARENA_PUSH(&job->arena, &job->values_files, frame.payload);
            break;
        case FRAME_CHART:
            job->archive = frame.payload;
            break;
        case FRAME_RENDER:
            return read_request(job, frame.payload, err) && render_chart(job, err);
        case FRAME_PARSE:
            return parse_manifest(job, frame.payload, err);
        case FRAME_CONVERT:
            return convert_document(job, frame.payload, err);
        case FRAME_SEARCH:
            return search_index(&job->arena, frame.payload, err);
        default:
            return error_set(err, "the renderer did not expect a frame of type %u", frame.type);
        }
    }
    return false;
}

/* 0 if the arguments are wrong. */
static size_t memory_limit(int argc, char **argv)
{
    if (argc == 1)
        return SANDBOX_MEMORY_LIMIT;
    if (argc != 3 || strcmp(argv[1], "--memory") != 0 || !isdigit((unsigned char)argv[2][0]))
        return 0;
    char *end = NULL;
    unsigned long long bytes = strtoull(argv[2], &end, 10);
    return *end ? 0 : bytes < SANDBOX_MEMORY_LIMIT ? bytes : SANDBOX_MEMORY_LIMIT;
}

int main(int argc, char **argv)
{
    size_t memory = memory_limit(argc, argv);
    if (!memory) {
        fputs("Usage: " RENDER_PROGRAM " [--memory BYTES]\n", stderr);
        return STATUS_USAGE;
    }
    Job job = {0};
    job.render =
        (Render){.arena = &job.arena, .config = map_new(&job.arena), .stage = STAGE_RENDER};
    Error err = {0};
    engine_preload();
    if (!sandbox_enter(memory, &err) || !serve(&job, &err))
        send_failure(&job, err.message);
    frame_flush();
    _exit(EXIT_SUCCESS);
}
