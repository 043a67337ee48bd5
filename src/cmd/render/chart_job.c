#include "chart_job.h"

#include "ciphertext.h"
#include "coerced_keys.h"
#include "frames.h"
#include "keelson/base/arena_vector.h"
#include "keelson/base/semver.h"
#include "keelson/secrecy/shadow.h"
#include "keelson/value/json.h"
#include "privacy.h"
#include "user_values.h"

enum {
    MESSAGE_LIMIT = 8 << 10,
    WARNING_LIMIT = 1 << 10,
};

static const char *const stage_names[] = {
    [STAGE_CHART] = "chart",
    [STAGE_VALUES] = "values",
    [STAGE_KUBE_VERSION] = "kubeVersion",
    [STAGE_RENDER] = "render",
};

static bool ask_parent(void *context, const LookupRequest *request, Arena *arena, Value *found,
                       Error *err)
{
    ChartJob *job = context;
    Map *question = map_new(arena);
    map_put(question, "apiVersion", value_text(arena, request->api_version));
    map_put(question, "kind", value_text(arena, request->kind));
    map_put(question, "namespace", value_text(arena, request->namespace));
    map_put(question, "name", value_text(arena, request->name));
    return questions_ask(&job->questions, FRAME_LOOKUP, question, arena, found, err);
}

static bool recall(void *context, Map *question, Value *answer, Error *err)
{
    ChartJob *job = context;
    return questions_ask(&job->questions, FRAME_RECALL, question, job->arena, answer, err);
}

static bool request_field(Value request, const char *name, Kind kind, Value *field, Error *err)
{
    *field = value_kind(request) == KIND_MAP ? map_get(request.map, name) : VALUE_NIL;
    return value_kind(*field) == kind || error_set(err, "the render request lacks \"%s\"", name);
}

static bool read_request(ChartJob *job, Span text, Error *err)
{
    Value request, name, namespace, revision, upgrade, version, apis;
    if (!json_read(job->arena, text, NUMBERS_EXACT, &request, err) ||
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

    Render *render = &job->request;
    render->release_name = name.string.data;
    render->namespace = namespace.string.data;
    render->revision = revision.integer;
    render->upgrade = upgrade.boolean;
    render->kube_version = version.string.data;
    render->api_versions = &job->api_versions;
    render->track_values = value_is_true(map_get(request.map, "trackValues"));
    render->engine.makes_cheap_keys = value_is_true(map_get(request.map, "cheapKeys"));
    job->build = map_get(request.map, "build");
    job->assignments = map_get(request.map, "assignments");
    job->secret_sources = map_get(request.map, "secretSources");
    job->patch_list = map_get(request.map, "patches");
    render->detail = MANIFEST_OBJECTS;
    render->engine.lookup = ask_parent;
    render->engine.context = job;
    return true;
}

static bool set_build(const ChartJob *job, Render *render, Error *err)
{
    if (value_kind(job->build) != KIND_STRING || !job->build.string.length)
        return true;
    Map *metadata = render->chart->metadata;
    Semver version;
    if (!semver_parse(&version, map_get(metadata, "version").string.data, err))
        return false;
    version.metadata = job->build.string.data;
    version.metadata_length = job->build.string.length;
    SCOPED(Buffer) text = {0};
    semver_print(&text, &version);
    map_put(metadata, "version", value_text(render->arena, buffer_text(&text)));
    return true;
}

/* Whether the source with that index is under `key` in the request's "secretSources". */
static bool is_from_secret(const ChartJob *job, const char *key, size_t index)
{
    Value listed = map_get(job->secret_sources.map, key);
    for (size_t i = 0; value_kind(listed) == KIND_LIST && i < listed.list.count; i++)
        if (value_equal(listed.list.items[i], value_int64((int64_t)index)))
            return true;
    return false;
}

static bool merge_values(const ChartJob *job, Arena *arena, Map *config, bool only_public,
                         Error *err)
{
    Span *files = arena_new(arena, (job->values_files.count + 1) * sizeof *files);
    for (size_t i = 0; i < job->values_files.count; i++) {
        bool is_left_out = only_public && is_from_secret(job, "files", i);
        files[i] = is_left_out ? span_of("{}") : job->values_files.items[i];
    }
    List all = value_kind(job->assignments) == KIND_LIST ? job->assignments.list : (List){0};
    Value assignments = value_list(arena, &type_list, 0);
    for (size_t i = 0; i < all.count; i++)
        if (!(only_public && is_from_secret(job, "assignments", i)))
            value_list_push(arena, &assignments, all.items[i]);
    UserValues given = {
        .files = files, .file_count = job->values_files.count, .assignments = assignments.list};
    return user_values_merge(&given, arena, config, err);
}

/* What cannot be merged without the Secrets counts as theirs. */
static void merge_public_values(ChartJob *job)
{
    if (value_kind(job->secret_sources) != KIND_MAP)
        return;
    SCOPED(Error) ignored = {0};
    job->public_config = map_new(job->arena);
    merge_values(job, job->arena, job->public_config, true, &ignored);
}

static bool load_chart(ChartJob *job, Arena *arena, Map *config, Render *render, Error *err)
{
    *render = job->request;
    render->arena = arena;
    render->config = config;
    render->stage = STAGE_CHART;
    if (!job->files.count && !archive_read(job->arena, job->archive, &job->usage, &job->files, err))
        return false;
    ChartUsage usage = job->usage;
    render->chart = chart_load(arena, &job->files, &usage, err);
    return render->chart && set_build(job, render, err);
}

/* Templates change the values that they are given, so each render starts from the bytes. */
static bool prepare(ChartJob *job, Arena *arena, Render *render, Error *err)
{
    if (!load_chart(job, arena, map_new(arena), render, err))
        return false;
    render->stage = STAGE_VALUES;
    if (!merge_values(job, arena, render->config, false, err))
        return false;
    coerced_keys_warn(&render->warnings, render->config);
    return render_prepare(render, err);
}

static bool render_shadow(void *context, Render *render, Error *err)
{
    ChartJob *job = context;
    const Observer *observer = render->engine.observer;
    if (!load_chart(job, render->arena, render->config, render, err))
        return false;
    render->engine.observer = observer;
    render->skip_schema = true;
    render->track_values = false;
    if (!render_prepare(render, err) || !render_templates(render, err))
        return false;
    SCOPED(Error) ignored = {0};
    patches_apply(&job->patches, render->namespace, render->arena, &render->documents, &ignored);
    return true;
}

static Shadow shadow_of(ChartJob *job, const Render *real)
{
    Value keys = job->public_config ? map_get(job->secret_sources.map, "publicKeys") : VALUE_NIL;
    return (Shadow){.render = render_shadow,
                    .context = job,
                    .real = real,
                    .public_config = job->public_config,
                    .public_keys = value_kind(keys) == KIND_STRING ? keys.string : span_of("")};
}

/* Returns false. */
static bool hide_secrets(ChartJob *job, const Render *real, Error *err)
{
    if (err->kind == ERROR_LIMIT || real->stage == STAGE_CHART)
        return false;
    Shadow shadow = shadow_of(job, real);
    AUTO(char) hidden = shadow_hide_failure(&shadow, err->message);
    text_replace(&err->message, hidden);
    return false;
}

/* A patch that fails is reported last, since the parent needs the CRDs and the APIs that the chart
 * asks for to tell whether another pass would succeed. */
static void patch(ChartJob *job, Arena *arena, Documents *documents)
{
    if (!job->patch_failure.message)
        patches_apply(&job->patches, job->render.namespace, arena, documents, &job->patch_failure);
}

static bool render_once(void *context, Arena *arena, const Observer *observer, Rendered *rendered,
                        Error *err)
{
    ChartJob *job = context;
    bool is_first = arena == job->arena;
    Render *render = is_first ? &job->render : arena_new(arena, sizeof *render);
    if (!is_first && !prepare(job, arena, render, err))
        return false;
    render->engine.observer =
        witness_observer(witness_new(arena, observer, job->public_config != NULL));
    if (!render_templates(render, err))
        return hide_secrets(job, render, err);
    patch(job, arena, &render->documents);
    *rendered = (Rendered){.notes = render->notes, .result = render};
    VECTOR_EACH (document, &render->documents)
        VECTOR_EACH (object, &document->objects)
            ARENA_PUSH(arena, &rendered->objects, *object);
    return true;
}

static bool render_and_keep(ChartJob *job, Error *err)
{
    KeeperHost host = {.render = render_once, .recall = recall, .context = job};
    job->keeper = keeper_new(job->arena, &host);
    if (!keeper_run(job->keeper, &job->kept, err))
        return false;
    /* A chart that reads its Secret back may spell it differently then, and so change a checksum.
     */
    if (job->kept.has_twins &&
        questions_anticipate(&job->questions, &job->kept, job->request.namespace))
        keeper_anticipate(job->keeper, &job->kept);
    job->render = *(Render *)job->kept.rendered.result;
    /* Only the first few warnings become events. */
    SCOPED(TextList) others = TAKE(job->render.warnings);
    VECTOR_EACH (warning, &job->kept.warnings)
        text_list_add_once(&job->render.warnings, warning->data);
    VECTOR_EACH (warning, &others)
        text_list_add(&job->render.warnings, *warning);
    return true;
}

static bool finish_patches(ChartJob *job, Error *err)
{
    Render *render = &job->render;
    if (job->patch_failure.message) {
        render->stage = STAGE_VALUES;
        return error_move(err, &job->patch_failure) || hide_secrets(job, render, err);
    }
    /* Only the first few warnings become events. */
    SCOPED(TextList) others = TAKE(render->warnings);
    patches_warn(&job->patches, &render->warnings);
    VECTOR_EACH (warning, &others)
        text_list_add(&render->warnings, *warning);
    return true;
}

/* One file at a time, so that a large bundle is never held whole as JSON. */
static bool send_crds(ChartJob *job, Error *err)
{
    VECTOR_EACH (file, &job->render.crds) {
        SCOPED(Arena) scratch = {0};
        Documents documents = {0};
        if (!manifest_add_stream(&scratch, &documents, file->name, file->content, err))
            return false;
        patch(job, &scratch, &documents);
        if (!frame_send_documents(&documents, true, err))
            return false;
    }
    return true;
}

static Value asked_apis(ChartJob *job)
{
    Value list = value_list(job->arena, &type_list, 0);
    MAP_EACH (entry, job->render.asked_apis)
        value_list_push(job->arena, &list, value_string_borrowed(entry->key));
    return list;
}

/* One item for each document of each patch. */
static Value patch_matches(ChartJob *job)
{
    Value list = value_list(job->arena, &type_list, 0);
    VECTOR_EACH (patch, &job->patches) {
        Map *item = map_new(job->arena);
        map_put(item, "index", value_int((int64_t)patch->index));
        map_put(item, "matched", value_bool(patch->matched));
        value_list_push(job->arena, &list, value_map(item));
    }
    return list;
}

static Value unused_values(ChartJob *job)
{
    Value list = value_list(job->arena, &type_list, 0);
    VECTOR_EACH (unused, &job->render.unused) {
        Map *item = map_new(job->arena);
        map_put(item, "path", value_text(job->arena, unused->path));
        map_put(item, "keys", unused->keys);
        map_put(item, "known", value_bool(unused->is_known));
        if (unused->hint)
            map_put(item, "hint", value_text(job->arena, unused->hint));
        value_list_push(job->arena, &list, value_map(item));
    }
    return list;
}

static bool send_done(ChartJob *job, Error *err)
{
    const Render *render = &job->render;
    Value warnings = value_list(job->arena, &type_list, 0);
    VECTOR_EACH (warning, &render->warnings) {
        AUTO(char) printable = text_printable(*warning, WARNING_LIMIT);
        value_list_push(job->arena, &warnings, value_text(job->arena, printable));
    }
    Map *done = map_new(job->arena);
    map_put(done, "metadata", value_map(render->chart->metadata));
    map_put(done, "defaults", value_map(render->chart->values));
    map_put(done, "config", value_map(render->config));
    map_put(done, "notes", value_string_borrowed(render->notes));
    map_put(done, "warnings", warnings);
    map_put(done, "patches", patch_matches(job));
    map_put(done, "askedApis", asked_apis(job));
    map_put(done, "generated", keeping_describe(job->arena, &job->kept));
    Shadow shadow = shadow_of(job, render);
    map_put(done, "secrecy", shadow_describe(&shadow, job->arena));
    if (render->track_values)
        map_put(done, "unusedValues", unused_values(job));
    return frame_send_json(FRAME_DONE, done, err);
}

void chart_job_send_failure(ChartJob *job, const char *message)
{
    /* Only templates put values into messages. */
    const Render *render = &job->render;
    AUTO(char) redacted = privacy_redact(
        message, render->stage == STAGE_RENDER ? render->config : NULL, render->chart);
    AUTO(char) printable = text_printable(redacted, MESSAGE_LIMIT);
    Map *failed = map_new(job->arena);
    if (render->chart)
        map_put(failed, "metadata", value_map(render->chart->metadata));
    map_put(failed, "stage", value_text(job->arena, stage_names[render->stage]));
    map_put(failed, "message", value_text(job->arena, printable));
    map_put(failed, "askedApis", asked_apis(job));
    frame_send_json(FRAME_FAILED, failed, NULL);
}

ChartJob chart_job_new(Arena *arena)
{
    return (ChartJob){arena, .questions = {arena, map_new(arena)},
                      .render = {.arena = arena, .config = map_new(arena), .stage = STAGE_RENDER}};
}

bool chart_job_run(ChartJob *job, Span request, Error *err)
{
    if (!read_request(job, request, err))
        return false;
    Render *render = &job->render;
    merge_public_values(job);
    if (!prepare(job, job->arena, render, err))
        return hide_secrets(job, render, err);
    render->stage = STAGE_VALUES;
    if (!ciphertext_refuse_value(job->patch_list, err))
        return error_wrap(err, "spec.patches");
    if (!patches_parse(&job->patches, job->patch_list, err))
        return false;
    render->stage = STAGE_CHART;
    if (!send_crds(job, err) || !render_and_keep(job, err))
        return false;
    if (!frame_send_documents(&render->documents, false, err))
        return false;
    return finish_patches(job, err) && send_done(job, err);
}
