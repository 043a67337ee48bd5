/* What a pass would do to the release's objects. */
#include "deploy/prune.h"
#include "keelson/json/diff.h"
#include "keelson/release/drift.h"
#include "keelson/release/hooks.h"
#include "pass/redact.h"
#include "plan.h"
#include "revision/takeover.h"

#define MASK "(hidden)"

typedef struct {
    Reconcile *r;
    Json *fields;
    bool is_secret;
} FieldDiff;

static Json *shown(const FieldDiff *diff, const char *path, const Json *value)
{
    if (!value)
        return NULL;
    AUTO(char) text = json_print(value);
    AUTO(char) redacted = redact(&diff->r->reporter.secrets, text);
    bool is_data = diff->is_secret && !text_starts_with(path, "metadata.labels");
    return is_data || !text_equal(text, redacted) ? json_string(MASK) : json_copy(value);
}

static void add_field(const char *path, const Json *before, const Json *after, void *argument)
{
    const FieldDiff *diff = argument;
    Json *field = json_build("{'path': %s}", path);
    json_set(field, "before", shown(diff, path, before));
    json_set(field, "after", shown(diff, path, after));
    json_append(diff->fields, field);
}

static Json *add_object(PlanPass *pass, const char *action, const Json *body)
{
    Json *item =
        json_build("{'action': %s, 'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s}",
                   action, json_text(body, "apiVersion"), json_text(body, "kind"),
                   json_text(body, "metadata", "namespace"), json_text(body, "metadata", "name"));
    json_append(json_at(pass->result, "objects"), item);
    return item;
}

/* Takes `written` over. */
static void add_write(PlanPass *pass, const Object *object, Json *written)
{
    VECTOR_PUSH(&pass->writes, (Write){.path = text_copy(object->path), .object = written});
}

/* Its kind may be served only at an older version, or not at all, until the CRDs are written. */
static bool read_at_any_version(const Release *release, Object *object, Json **live, Error *err)
{
    return !object_locate(object, release, true, NULL) ||
           kube_find(release->kube, object->path, 0, live, err);
}

static bool describe_object(PlanPass *pass, Object *object, YieldMode mode, Error *err)
{
    const Release *release = &pass->r->target;
    AUTO(Json) live = NULL;
    AUTO(Json) applied = NULL;
    SCOPED(Error) failure = {0};
    bool is_served = object_locate(object, release, false, NULL);
    bool is_tried = is_served && drift_preview(release, object, mode, &live, &applied, &failure);
    if (is_served && !is_tried && !live)
        return error_move(err, &failure);
    if (!is_served && !read_at_any_version(release, object, &live, err))
        return false;

    /* Without a dry run, the manifest has to do. */
    AUTO(Json) body = drift_yielding_body(release, object, live, mode);
    if (live && !is_tried)
        applied = drift_estimate(body, live);
    if (!live) {
        add_object(pass, "Create", object->body);
    } else if (applied) {
        const char *action = object->is_recreated ? "Recreate" : "Change";
        Json *fields = json_ensure_array(add_object(pass, action, object->body), "fields");
        FieldDiff diff = {
            .r = pass->r, .fields = fields, .is_secret = object_is(live, "", "Secret")};
        json_diff(live, applied, add_field, &diff);
    }
    if (object->path && (!live || applied))
        add_write(pass, object, live ? TAKE(applied) : TAKE(body));
    return true;
}

void plan_describe_removals(PlanPass *pass, const RemovalPlan *plan, const char *action)
{
    VECTOR_EACH (removal, &plan->removals) {
        const Verdict *verdict = &removal->verdict;
        const Json *body = removal->object->body;
        if (verdict->fate == FATE_RETAIN)
            json_set_text(add_object(pass, "Retain", body), "reason", verdict->reason);
        if (!verdict_deletes(verdict))
            continue;
        Json *item = add_object(pass, action, body);
        if (verdict->fate == FATE_SAVE_AND_DELETE)
            json_set(item, "saved", json_boolean(true));
        add_write(pass, removal->object, NULL);
    }
}

static bool describe_pruned(PlanPass *pass, Revision *revision, Error *err)
{
    SCOPED(Manifest) old = {0};
    SCOPED(RemovalPlan) plan = {0};
    if (!takeover_note_history(&pass->r->target, &pass->r->ledger, err) ||
        !prune_plan(pass->r, revision, &old, &plan, err))
        return false;
    plan_describe_removals(pass, &plan, "Prune");
    return true;
}

bool plan_describe_objects(PlanPass *pass, Revision *revision, Error *err)
{
    Reconcile *r = pass->r;
    bool deploys = revision->entry.stage < STAGE_POST_HOOKS;
    if (!deploys && r->spec->drift != DRIFT_CORRECT)
        return true;
    if (!revision_parse(&r->target, revision, err))
        return false;
    if (!drift_read_rules(&r->target, &revision->manifest, err))
        return false;
    VECTOR_EACH (object, &revision->manifest)
        if (!describe_object(pass, object, deploys ? YIELD_ON_DEPLOY : YIELD_ON_DRIFT, err))
            return false;
    return !deploys || describe_pruned(pass, revision, err);
}

void plan_describe_hooks(PlanPass *pass, const Record *record, const char *operation)
{
    static const char *const moments[] = {"pre", "post"};
    for (size_t i = 0; i < LENGTH(moments) && record; i++) {
        AUTO(char) event = text_format("%s-%s", moments[i], operation);
        AUTO(Json) hooks =
            hooks_of_event(&pass->r->target, json_at(record->content, "hooks"), event);
        JSON_EACH (hook, hooks)
            json_append(json_at(pass->result, "hooks"),
                        json_build("{'event': %s, 'kind': %s, 'name': %s}", event,
                                   json_text(hook, "kind"), json_text(hook, "name")));
    }
}
