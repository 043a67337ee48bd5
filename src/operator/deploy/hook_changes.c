#include "hook_changes.h"

#include "actions.h"
#include "keelson/object/estimate.h"
#include "keelson/renderer/documents.h"
#include "pass/secrets.h"
#include "planning.h"

enum {
    POINTER_LIMIT = 500 /* the status is no place for more */
};

static void note_differences(const Plan *plan, Json *differences)
{
    VECTOR_EACH (step, &plan->changes.steps) {
        const Sighting *sighting = observed_find(&plan->observed, step->object->key);
        SCOPED(TextList) pointers = {0};
        if (step->action == STEP_CREATE)
            text_list_add(&pointers, "");
        else if (step->action == STEP_CHANGE)
            estimate_list_differences(sighting->apply.body, sighting->live, sighting->apply.result,
                                      &pointers);
        if (pointers.count)
            json_set(differences, step->object->key, json_strings(&pointers));
    }
}

/* It leaves the subscription alone, so that what is drift is still found afterwards. */
static bool look_at(const Reconcile *r, Object *object, Json *differences, Error *err)
{
    Target target = r->target;
    target.applied = NULL;
    SCOPED(Plan) plan = {
        .target = &target,
        .desired = {.purpose = PURPOSE_REPAIR, .waves = WAVE_BIT(WAVE_APPLY), .only = object},
        .spec = {.release = target.release, .dry_runs = true},
        .keeps_objects = true,
    };
    if (!plan_make(&plan, err))
        return false;
    const Step *step = plan.changes.steps.items;
    if (error_may_pass(&step->failure))
        return step_fail(step, PURPOSE_REPAIR, err);
    note_differences(&plan, differences);
    return true;
}

typedef struct {
    const Reconcile *r;
    Manifest *manifest;
    Json *differences;
} Comparison;

static bool compare_one(size_t index, void *argument, Error *err)
{
    const Comparison *comparison = argument;
    return look_at(comparison->r, &comparison->manifest->items[index], comparison->differences,
                   err);
}

static bool compare(const Reconcile *r, const Revision *revision, Json *differences, Error *err)
{
    SCOPED(Manifest) manifest = {0};
    Comparison comparison = {.r = r, .manifest = &manifest, .differences = differences};
    if (!manifest_parse(&manifest, json_text(revision->record->content, "manifest"),
                        r->target.budget, err))
        return false;
    VECTOR_EACH (object, &manifest)
        object->is_rolled_back = revision->entry.operation == OPERATION_ROLLBACK;
    if (!planning_ready_for_drift(r, &manifest, err))
        return false;
    return task_each(manifest.count, target_width(&r->target), compare_one, &comparison, err);
}

/* A pass that failed here would run the hooks again. */
static bool compare_patiently(const Reconcile *r, const Revision *revision, Json *differences,
                              Error *err)
{
    for (PollTimer timer = {0};;) {
        SCOPED(Error) failure = {0};
        if (compare(r, revision, differences, &failure))
            return true;
        if (failure.kind != ERROR_UNAVAILABLE)
            return error_move(err, &failure);
        AUTO(char) awaited =
            text_format("a look at what the hooks have changed: %s", failure.message);
        if (!target_wait(&r->target, &timer, awaited, err))
            return false;
    }
}

/* A key that depends on a secret is left out, so that its whole map counts as changed. */
static char *public_pointer(const SecretTexts *secrets, const char *pointer)
{
    char *hidden = secret_texts_hide_in_field(secrets, pointer);
    char *mask = strstr(hidden, SECRET_MASK);
    char *slash = mask ? memrchr(hidden, '/', (size_t)(mask - hidden)) : NULL;
    if (slash && slash != hidden)
        *slash = '\0';
    return hidden;
}

static void keep_new(HistoryEntry *entry, const SecretTexts *secrets, const Json *before,
                     const Json *after)
{
    size_t count = 0;
    JSON_EACH (pointers, after) {
        AUTO(char) key = secrets_hide_in_key(secrets, json_key(pointers));
        JSON_EACH (pointer, pointers) {
            if (json_has_text(json_at(before, json_key(pointers)), json_as_text(pointer)) ||
                ++count > POINTER_LIMIT)
                continue;
            if (!entry->hook_changes)
                entry->hook_changes = json_object();
            AUTO(char) shown = public_pointer(secrets, json_as_text(pointer));
            json_append(json_ensure_array(entry->hook_changes, key), json_string(shown));
        }
    }
}

/* Sets `*has_begun` if an earlier pass has started one of them. */
static bool has_hooks(const Plan *plan, Wave wave, bool *has_begun)
{
    bool has = false;
    VECTOR_EACH (step, &plan->changes.steps) {
        if (step->wave != wave || step->ends_hook)
            continue;
        has = true;
        *has_begun |= step->action == STEP_NONE;
    }
    return has;
}

bool hook_changes_run(Reconcile *r, Revision *revision, Wave wave, Error *err)
{
    bool has_begun = history_latest(r->ledger.history)->failures.count > 0;
    if (r->spec->drift == DRIFT_IGNORE || !has_hooks(&revision->rollout.plan, wave, &has_begun))
        return action_run_hooks(r, revision, wave, err);
    AUTO(Json) before = json_object();
    AUTO(Json) after = json_object();
    bool is_quiet = r->target.applied && subscription_is_quiet(r->target.applied);
    if (!has_begun && !is_quiet && !compare_patiently(r, revision, before, err))
        return false;
    if (!action_run_hooks(r, revision, wave, err) || !compare_patiently(r, revision, after, err))
        return false;
    keep_new(history_latest(r->ledger.history), &r->reporter.secrets, before, after);
    return true;
}
