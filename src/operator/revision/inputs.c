#include "inputs.h"

#include "chart_source.h"
#include "decide/hold.h"
#include "target_path.h"

void inputs_clear(Inputs *inputs)
{
    buffer_clear(&inputs->archive);
    remote_chart_free(inputs->remote);
    shape_clear(&chart_id_shape, &inputs->deployed);
    free(inputs->source);
    free(inputs->build);
    VECTOR_EACH (file, &inputs->values)
        buffer_clear(file);
    free(inputs->values.items);
    json_free(inputs->assignments);
    json_free(inputs->secret_sources);
    text_list_clear(&inputs->giving);
    text_list_clear(&inputs->silent);
    *inputs = (Inputs){0};
}

static void note_source(Inputs *inputs, const Json *source, const char *key, const char *text)
{
    AUTO(char) title =
        text_format("%s/%s/%s", json_text(source, "kind"), json_text(source, "name"), key);
    ValuesContent content = values_content_of(text, *json_text(source, "targetPath"));
    if (content != VALUES_NONE_MEANT)
        text_list_add_once(content == VALUES_GIVEN ? &inputs->giving : &inputs->silent, title);
}

static bool is_assignment(const Json *source)
{
    const char *path = json_text(source, "targetPath");
    return *path && (*json_text(source, "setAs") || target_path_has_index(path));
}

static void add_assignment(Inputs *inputs, const Json *source, const char *text)
{
    const char *path = json_text(source, "targetPath");
    if (!inputs->assignments)
        inputs->assignments = json_array();
    if (!*json_text(source, "setAs")) {
        AUTO(char) assignment = target_path_assignment(path, text);
        json_append(inputs->assignments, json_string(assignment));
        return;
    }
    Json *setting = target_path_setting(path, text, json_text_is(source, "Literal", "setAs"));
    json_set(setting, "after", json_number((int64_t)inputs->values.count));
    json_append(inputs->assignments, setting);
}

void inputs_add_public_keys(Inputs *inputs, const char *keys)
{
    AUTO(char) all = text_format("%s %s", json_text(inputs->secret_sources, "publicKeys"), keys);
    json_set_text(inputs->secret_sources, "publicKeys", all);
}

/* Before the file or the assignment is added. */
static void note_secret_source(Inputs *inputs, const Json *source)
{
    if (!inputs->secret_sources)
        inputs->secret_sources = json_build("{'files': [], 'assignments': [], 'publicKeys': ''}");
    Json *sources = inputs->secret_sources;
    bool assigns = is_assignment(source);
    size_t index = assigns ? json_count(inputs->assignments) : inputs->values.count;
    json_append(json_at(sources, assigns ? "assignments" : "files"), json_number((int64_t)index));
    inputs_add_public_keys(inputs, json_text(source, "targetPath"));
}

static bool differs_from_cluster(const SourceScope *scope, const char *name, const char *key,
                                 const Buffer *file)
{
    SourceScope cluster = {.kube = scope->kube, .namespace = scope->namespace};
    SCOPED(Error) ignored = {0};
    SCOPED(Buffer) live = {0};
    AUTO(Json) secret = source_read_object(&cluster, "Secret", name, &ignored);
    return !secret || !source_read_key(secret, key, &live) ||
           !text_equal(buffer_text(&live), buffer_text(file));
}

static bool load_values_from(const SourceScope *scope, const Json *source, Inputs *inputs,
                             Error *err)
{
    const char *kind = json_text(source, "kind");
    const char *name = json_text(source, "name");
    const char *key = *json_text(source, "key") ? json_text(source, "key") : "values.yaml";
    const char *path = json_text(source, "targetPath");
    SCOPED(Error) failure = {0};
    SCOPED(Buffer) file = {0};
    AUTO(Json) object = source_read_object(scope, kind, name, &failure);
    if (object && !source_read_key(object, key, &file))
        error_set_kind(&failure, ERROR_NOT_FOUND, "%s %s/%s has no key %s", kind, scope->namespace,
                       name, key);
    note_source(inputs, source, key, buffer_text(&file));
    if (failure.kind == ERROR_NOT_FOUND && json_is_true(source, "optional"))
        return true;
    if (*path && strlen(buffer_text(&file)) != file.length)
        error_set(&failure, "%s of %s %s is binary, and targetPath takes text", key, kind, name);
    if (failure.message)
        return error_move(err, &failure) || error_wrap(err, "spec.valuesFrom");

    if (text_equal(kind, "Secret")) {
        note_secret_source(inputs, source);
        inputs->digest.has_given_secrets |=
            scope->given && differs_from_cluster(scope, name, key, &file);
    }
    if (is_assignment(source)) {
        add_assignment(inputs, source, buffer_text(&file));
        return true;
    }
    if (*path)
        target_path_nest(path, &file);
    VECTOR_PUSH(&inputs->values, TAKE(file));
    return true;
}

/* Another controller may be about to make it, as for an ExternalSecret. */
static void await_source(Reporter *reporter, Worker *worker)
{
    const Condition *stalled = status_condition(&reporter->saved.status, CONDITION_STALLED);
    bool has_stalled = stalled && stalled->generation == home_generation(reporter->home) &&
                       text_equal(stalled->reason, reason_name(REASON_VALUES_INVALID));
    reporter->outcome.is_patient = !has_stalled && !worker_is_overdue(worker);
}

static bool load_values(const Home *home, const SourceScope *scope, Inputs *inputs, Error *err)
{
    const Json *spec = json_at(home->resource, "spec");
    JSON_EACH (source, json_at(spec, "valuesFrom"))
        if (!load_values_from(scope, source, inputs, err))
            return reason_give(REASON_VALUES_INVALID, err);
    JSON_EACH (assignment, inputs->assignments)
        if (json_type(assignment) == JSON_OBJECT)
            json_set(assignment, "sources", json_number((int64_t)inputs->values.count));
    if (*json_text(spec, "valuesYAML")) {
        Buffer file = {0};
        buffer_append_text(&file, json_text(spec, "valuesYAML"));
        VECTOR_PUSH(&inputs->values, file);
    }
    return true;
}

static bool is_secret_file(const Inputs *inputs, const Buffer *file)
{
    JSON_EACH (index, json_at(inputs->secret_sources, "files"))
        if (json_as_integer(index) == file - inputs->values.items)
            return true;
    return false;
}

/* The digest is stored in the status: a change to what goes into it upgrades every release. */
static Digest digest_inputs(const Home *home, const Inputs *inputs, bool with_secrets)
{
    const Json *spec = json_at(home->resource, "spec");
    AUTO(Json) all = json_build("{'chart': %s, 'files': []}", inputs->chart_digest.text);
    VECTOR_EACH (file, &inputs->values)
        if (with_secrets || !is_secret_file(inputs, file))
            json_append(json_at(all, "files"),
                        json_string(digest_of(buffer_text(file), file->length).text));
    if (!text_is_empty(inputs->build))
        json_set_text(all, "build", inputs->build);
    static const char *const keys[] = {"values", "patches"};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (json_count(json_at(spec, keys[i])))
            json_set_text(all, keys[i], json_digest(json_at(spec, keys[i])).text);
    if (!with_secrets)
        json_set(all, "valuesFrom", json_copy(json_at(spec, "valuesFrom")));
    if (inputs->assignments &&
        (with_secrets || !json_first(json_at(inputs->secret_sources, "assignments"))))
        json_set_text(all, "assignments", json_digest(inputs->assignments).text);
    return json_digest(all);
}

bool inputs_load(const Home *home, Reporter *reporter, Worker *worker, Inputs *inputs, Error *err)
{
    SourceScope scope = {
        .kube = home->kube, .namespace = home->spec->namespace, .given = inputs->given};
    if (!chart_source_find(home, reporter, worker, &scope, inputs, err))
        return false;
    if (!load_values(home, &scope, inputs, err)) {
        if (err->kind == ERROR_NOT_FOUND)
            await_source(reporter, worker);
        return false;
    }
    inputs->patches = json_at(home->resource, "spec", "patches");
    inputs->digest.whole = digest_inputs(home, inputs, true);
    if (inputs->secret_sources)
        inputs->digest.public = digest_inputs(home, inputs, false);

    const Json *values = json_at(home->resource, "spec", "values");
    if (json_count(values)) {
        Buffer file = {0};
        json_write(&file, values);
        VECTOR_PUSH(&inputs->values, file);
    }
    return true;
}
