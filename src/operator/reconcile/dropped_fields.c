#include "dropped_fields.h"

#include "decide/given_keys.h"
#include "pass/records.h"
#include "revision/unused.h"

enum {
    PROBE_LIMIT = 10 /* each key takes a render */
};

/* A dropped field whose name is among the user's keys. */
typedef struct {
    const Object *object;
    Trail trail;
} Suspect;

typedef VECTOR(Suspect) Suspects;

static void suspects_clear(Suspects *suspects)
{
    VECTOR_EACH (suspect, suspects)
        trail_clear(&suspect->trail);
    free(suspects->items);
}
DEFINE_SCOPED(Suspects, suspects_clear)

static const char *key_of(const Suspect *suspect)
{
    return text_or_empty(json_key(trail_back(&suspect->trail, 0)));
}

/* A dry run goes by the live CRD, so for one that is about to be written the schema has to tell. */
static void list_dropped(const Plan *plan, const CrdPlan *crds, const Step *step, TextList *paths)
{
    const Object *object = step->object;
    VECTOR_EACH (crd, &crds->steps) {
        if (crd->composed && text_equal(crd->name, object->resource)) {
            schema_list_dropped(crd_schema(crd->composed, crd_version_name_of(object->body)),
                                object->body, paths);
            return;
        }
    }
    const Sighting *sighting = observed_find(&plan->observed, object->key);
    if (sighting)
        VECTOR_EACH (path, step->hook ? &sighting->creation.dropped : &sighting->apply.dropped)
            text_list_add(paths, *path);
}

static void list_suspects(const Plan *plan, const CrdPlan *crds, const Json *given,
                          Suspects *suspects)
{
    SCOPED(TextSet) seen = {0};
    AUTO(Json) is_given = json_object();
    VECTOR_EACH (step, &plan->changes.steps) {
        SCOPED(TextList) paths = {0};
        bool is_written = step->hook ? !step->ends_hook : step->wave == WAVE_APPLY;
        if (is_written && !step->makes_way && text_set_add(&seen, step->object->key))
            list_dropped(plan, crds, step, &paths);
        VECTOR_EACH (path, &paths) {
            Suspect suspect = {step->object, trail_follow(step->object->body, *path)};
            const char *key = key_of(&suspect);
            if (!json_at(is_given, key)) {
                AUTO(Json) marked = given_keys_mark(given, key);
                json_set(is_given, key, json_boolean(!json_equal(marked, given)));
            }
            if (suspect.trail.is_complete && json_is_true(is_given, key))
                VECTOR_PUSH(suspects, suspect);
            else
                trail_clear(&suspect.trail);
        }
    }
}

static bool is_of_kind(const Object *object, const Suspect *suspect)
{
    return object_is(object->body, suspect->object->ref.group, suspect->object->ref.kind);
}

/* A hook often has another name in each revision. */
static bool was_deployed(const Manifest *deployed, const Suspect *suspect)
{
    bool is_hook = json_at(suspect->object->body, "metadata", "annotations", HELM_HOOK) != NULL;
    VECTOR_EACH (object, deployed)
        if (is_of_kind(object, suspect) && given_keys_find(object->body, &suspect->trail, "") &&
            (is_hook || json_text_is(object->body, suspect->object->ref.name, "metadata", "name")))
            return true;
    return false;
}

static bool load_deployed(Reconcile *r, Manifest *objects, Error *err)
{
    const RecordHead *head = record_heads_deployed(&r->ledger.records);
    AUTO(Record) record = NULL;
    if (head && !record_find(&r->target, head->revision, &record, err))
        return error_wrap(err, "reading the deployed revision");
    return !record || records_parse_with_hooks(&r->target, record, objects, err);
}

/* Renders with that key marked in what the user gave. A chart that refuses this knows the key by
 * name, and `objects` then stays empty. */
static bool probe(Reconcile *r, const Revision *revision, const Json *given, const char *key,
                  Manifest *objects, Error *err)
{
    AUTO(Json) marked = given_keys_mark(given, key);
    SCOPED(Buffer) values = {0};
    json_write(&values, json_first(marked));
    /* It borrows all that it has. */
    Inputs inputs = {.archive = revision->archive,
                     .source = "",
                     .values = {.items = &values, .count = 1},
                     .patches = json_next(json_first(marked))};
    SCOPED(Revision) other = {0};
    SCOPED(Error) failure = {0};
    revision_render(r, &inputs, &other, &failure);
    free(r->reporter.tried);
    r->reporter.tried =
        text_format("%s %s", revision->entry.chart.name, revision->entry.chart.version);
    if (error_may_pass(&failure))
        return error_move(err, &failure);
    return !other.record || records_parse_with_hooks(&r->target, other.record, objects, err);
}

/* Where the field is still there, the chart has it too. */
static bool follows_mark(const Manifest *probed, const Suspect *suspect)
{
    VECTOR_EACH (object, probed)
        if (is_of_kind(object, suspect) &&
            given_keys_find(object->body, &suspect->trail, KEY_MARK) &&
            !given_keys_find(object->body, &suspect->trail, ""))
            return true;
    return false;
}

static bool refuse(const Suspect *suspect, Error *err)
{
    AUTO(char) title = object_title(suspect->object->body);
    AUTO(char) path = field_path_of(suspect->object->body, trail_back(&suspect->trail, 0));
    error_set_kind(err, ERROR_INVALID,
                   "the key \"%s\" of the values or patches lands as %s of %s. The API server "
                   "knows no such field and would drop it. Correct the key, or remove it",
                   key_of(suspect), path, title);
    err->cause = CAUSE_LOST_SETTING;
    return reason_give(REASON_VALUES_INVALID, err);
}

bool dropped_fields_check(Reconcile *r, const Revision *revision, const CrdPlan *crds, Error *err)
{
    AUTO(Json) given = json_build("[%j]", revision->config);
    const Json *patches = json_at(r->home.resource, "spec", "patches");
    json_append(given, patches ? json_copy(patches) : json_array());
    SCOPED(Suspects) suspects = {0};
    SCOPED(Manifest) deployed = {0};
    list_suspects(&revision->rollout.plan, crds, given, &suspects);
    if (suspects.count && !load_deployed(r, &deployed, err))
        return false;

    SCOPED(TextList) keys = {0};
    VECTOR_EACH (suspect, &suspects)
        if (keys.count < PROBE_LIMIT && !was_deployed(&deployed, suspect))
            text_list_add_once(&keys, key_of(suspect));
    VECTOR_EACH (key, &keys) {
        SCOPED(Manifest) probed = {0};
        if (!probe(r, revision, given, *key, &probed, err))
            return false;
        VECTOR_EACH (suspect, &suspects)
            if (text_equal(key_of(suspect), *key) && !was_deployed(&deployed, suspect) &&
                follows_mark(&probed, suspect))
                return refuse(suspect, err);
    }
    return true;
}
