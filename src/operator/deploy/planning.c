#include "planning.h"

#include "crds/retire.h"
#include "keelson/cluster/locate.h"
#include "keelson/cluster/yielding.h"
#include "retained.h"

static Purpose purpose_of(const HistoryEntry *entry)
{
    if (entry->operation == OPERATION_ROLLBACK)
        return PURPOSE_ROLL_BACK;
    return entry->operation == OPERATION_INSTALL ? PURPOSE_INSTALL : PURPOSE_UPGRADE;
}

static Waves waves_from(const Spec *spec, const Revision *revision, Stage stage)
{
    Waves waves = revision_is_new(revision) ? WAVE_BIT(WAVE_PREPARE) : 0;
    if (stage <= STAGE_PRE_HOOKS)
        waves |= WAVE_BIT(WAVE_PRE_HOOKS);
    if (stage <= STAGE_APPLY)
        waves |= WAVE_BIT(WAVE_APPLY) | WAVES_THAT_DELETE;
    if (stage <= STAGE_POST_HOOKS)
        waves |= WAVE_BIT(WAVE_POST_HOOKS);
    if (spec->test && revision->entry.operation != OPERATION_ROLLBACK)
        waves |= WAVE_BIT(WAVE_TESTS);
    return waves;
}

static bool add_scope(Reconcile *r, Plan *plan, const PlanningScope *scope, Error *err)
{
    if (!scope)
        return true;
    plan->keeps_objects = scope->keeps_objects;
    plan->desired.crds = scope->crds;
    plan->desired.waves |= WAVE_BIT(WAVE_CRDS) | WAVE_BIT(WAVE_RETIRE_CRDS);
    return crds_list_dropped(r, scope->crds, &plan->desired.retirees, err);
}

static bool load(Reconcile *r, Revision *revision, Error *err)
{
    Rollout *rollout = &revision->rollout;
    Waves waves = rollout->plan.desired.waves;
    const CrdBundle *coming = r->spec->crds.policy == CRD_POLICY_SKIP ? NULL : &revision->bundle;
    if (waves & WAVE_BIT(WAVE_APPLY) && !rollout->has_objects) {
        if (!revision_parse(&r->target, revision, err))
            return false;
        if (!rollout_load_objects(rollout, &r->ledger, revision->entry.revision,
                                  &revision->manifest, coming, err))
            return false;
    }
    if (waves & WAVE_BIT(WAVE_PREPARE))
        rollout_load_prepared(rollout, r->spec, &revision->crds_folder, coming);
    Json *hooks = json_at(revision->record->content, "hooks");
    if (!rollout->has_hooks && !rollout_load_hooks(rollout, r->spec, hooks, coming, err))
        return false;
    SCOPED(Manifest) retained = {0};
    if (!retained_list_objects(&r->target, &r->reporter.status.retained, &retained, err))
        return false;
    return rollout_load_disposable(rollout, r->spec, &retained, err);
}

/* A rollback puts back what it can, so no dry run could stop it. */
bool planning_deploy(Reconcile *r, Revision *revision, Stage stage, const PlanningScope *scope,
                     Error *err)
{
    const HistoryEntry *entry = &revision->entry;
    Plan *plan = &revision->rollout.plan;
    Waves waves = waves_from(r->spec, revision, stage);
    if (plan->is_made && (plan->desired.waves & waves) == waves)
        return true;
    rollout_begin(&revision->rollout, &r->target, &r->home, purpose_of(entry), entry->revision);
    plan_forget_changes(plan);
    plan->desired.waves = waves;
    plan->desired.crds_folder = &entry->crds_folder;
    plan->desired.looked_up = &entry->looked_up;
    plan->desired.is_unrequested = entry->unrequested;
    plan->spec.dry_runs =
        !r->spec->skips_dry_run && stage <= STAGE_APPLY && entry->operation != OPERATION_ROLLBACK;
    if (!add_scope(r, plan, scope, err) || !load(r, revision, err))
        return false;
    return plan_make(plan, err);
}

bool planning_test(Reconcile *r, Revision *revision, Error *err)
{
    Rollout *rollout = &revision->rollout;
    rollout_clear(rollout);
    rollout_begin(rollout, &r->target, &r->home, PURPOSE_UPGRADE, revision->entry.revision);
    AUTO(char) of_revision = TAKE(rollout->occasion);
    rollout->occasion = text_format("%s.%.8s", of_revision,
                                    digest_of_text(r->spec->command).text + strlen("sha256:"));
    rollout->plan.desired.occasion = rollout->occasion;
    rollout->plan.desired.waves = WAVE_BIT(WAVE_TESTS);
    return load(r, revision, err) && plan_make(&rollout->plan, err);
}

static bool is_unchanged(const Object *object, const void *subscription)
{
    return object->path && subscription_covers(subscription, object->path) &&
           subscription_change(subscription, object->path) <= CHANGE_STATUS;
}

static bool is_exempt(const Object *object, const void *unused)
{
    static const char mark[] = "helm.toolkit.fluxcd.io/driftDetection";
    (void)unused;
    return json_text_is(object->body, "disabled", "metadata", "annotations", mark) ||
           json_text_is(object->body, "disabled", "metadata", "labels", mark);
}

static void drop_where(Manifest *manifest, bool (*test)(const Object *, const void *),
                       const void *argument)
{
    size_t count = 0;
    VECTOR_EACH (object, manifest) {
        if (test(object, argument))
            object_clear(object);
        else
            manifest->items[count++] = *object;
    }
    manifest->count = count;
}

bool planning_ready_for_drift(const Reconcile *r, Manifest *manifest, Error *err)
{
    const HistoryEntry *entry = history_latest(r->ledger.history);
    manifest_locate(manifest, &r->target, NULL);
    manifest_drop_overridden(manifest);
    drop_where(manifest, is_exempt, NULL);
    VECTOR_EACH (object, manifest)
        JSON_EACH (pointers, entry->hook_changes)
            if (secret_mask_fits(json_key(pointers), object->key))
                json_read_texts(&object->yielded, pointers);
    return !manifest->count ||
           yielding_note_ignored(r->spec->drift_ignore, manifest, NULL, r->target.budget, err);
}

bool planning_repair(Reconcile *r, Revision *revision, bool only_changed,
                     const PlanningScope *scope, Error *err)
{
    Plan *plan = &revision->rollout.plan;
    Manifest *manifest = &revision->manifest;
    bool looks = r->spec->drift != DRIFT_IGNORE;
    rollout_clear(&revision->rollout);
    rollout_begin(&revision->rollout, &r->target, &r->home, PURPOSE_REPAIR,
                  revision->entry.revision);
    if (looks && !revision_parse(&r->target, revision, err))
        return false;
    if (!planning_ready_for_drift(r, manifest, err))
        return false;
    if (only_changed)
        drop_where(manifest, is_unchanged, r->target.applied);
    plan->desired.objects = *manifest;
    plan->desired.waves = looks ? WAVE_BIT(WAVE_APPLY) : 0;
    plan->spec.dry_runs = true;
    return add_scope(r, plan, scope, err) && plan_make(plan, err);
}
