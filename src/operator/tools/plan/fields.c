/* The fields that a step changes, with the secrets on either side hidden. */
#include "keelson/json/diff.h"
#include "keelson/object/difference.h"
#include "pass/redact.h"
#include "planner.h"

#define MASK "(hidden)"

typedef struct {
    const TextList *secrets;
    Json *fields;
    bool is_secret;
} FieldDiff;

static bool has_secret(const FieldDiff *diff, const Json *value)
{
    AUTO(char) text = value ? json_print(value) : text_copy("");
    AUTO(char) redacted = redact(diff->secrets, text);
    return !text_equal(text, redacted);
}

static Json *show(const Json *value, bool hides)
{
    return value && hides ? json_string(MASK) : json_copy(value);
}

/* A field that gets a secret is likely to have held the one before it. */
static void add_field(const char *path, const Json *before, const Json *after, void *argument)
{
    const FieldDiff *diff = argument;
    bool is_data = diff->is_secret && !text_starts_with(path, "metadata.labels");
    bool hides = is_data || has_secret(diff, after);
    Json *field = json_build("{'path': %s}", path);
    json_set(field, "before", show(before, hides || has_secret(diff, before)));
    json_set(field, "after", show(after, hides));
    json_append(diff->fields, field);
}

Json *plan_describe_fields(const PlanPass *pass, const Json *live, const Json *result)
{
    FieldDiff diff = {.secrets = &pass->r->reporter.secrets,
                      .fields = json_array(),
                      .is_secret = object_is(live, "", "Secret")};
    AUTO(Json) before = json_copy(live);
    AUTO(Json) after = json_copy(result ? result : live);
    difference_drop_bookkeeping(before);
    difference_drop_bookkeeping(after);
    json_diff(before, after, add_field, &diff);
    return diff.fields;
}

/* Notes each value that is neither in `public`, which is the same part of spec.values, nor in
 * `files`. */
static void note_private(TextList *secrets, const Json *value, const Json *public,
                         const char *files)
{
    const Json *beside = json_first(public);
    JSON_EACH (item, value) {
        note_private(secrets, item, json_key(item) ? json_at(public, json_key(item)) : beside,
                     files);
        beside = json_next(beside);
    }
    if (json_type(value) != JSON_STRING && json_type(value) != JSON_NUMBER)
        return;
    AUTO(char) text =
        json_type(value) == JSON_STRING ? text_copy(json_as_text(value)) : json_print(value);
    if (!json_equal(value, public) && !strstr(files, text))
        redact_note_value(secrets, text);
}

static bool read_public_files(const Home *home, const Json *spec, Buffer *files, Error *err)
{
    buffer_append_text(files, json_text(spec, "valuesYAML"));
    JSON_EACH (source, json_at(spec, "valuesFrom")) {
        AUTO(char) path =
            kube_path("v1", "configmaps", home->spec->namespace, json_text(source, "name"));
        AUTO(Json) object = NULL;
        SCOPED(Error) failure = {0};
        if (json_text_is(source, "ConfigMap", "kind") &&
            !kube_find(home->kube, path, 0, &object, &failure) && !kube_lacks_right(&failure))
            return error_move(err, &failure);
        JSON_EACH (file, json_at(object, "data"))
            buffer_printf(files, "\n%s", json_as_text(file));
    }
    return true;
}

/* A Secret may have been rotated since, so the deployed values themselves have to tell. */
bool plan_note_deployed_secrets(PlanPass *pass, Error *err)
{
    Reconcile *r = pass->r;
    const RecordHead *head = record_heads_deployed(&r->ledger.records);
    AUTO(char) path = home_path(&r->home);
    AUTO(Json) live = NULL;
    if (head && !kube_find(r->home.own_kube, path, 0, &live, err))
        return false;
    const Json *spec = json_at(live, "spec");
    if (!json_find(json_at(spec, "valuesFrom"), "kind", "Secret"))
        return true;
    AUTO(Record) record = NULL;
    SCOPED(Buffer) files = {0};
    if (!record_find(&r->target, head->revision, &record, err) ||
        !read_public_files(&r->home, spec, &files, err))
        return false;
    if (record)
        note_private(&r->reporter.secrets, json_at(record->content, "config"),
                     json_at(spec, "values"), buffer_text(&files));
    return true;
}
