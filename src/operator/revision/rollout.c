#include "rollout.h"

#include <string.h>

#include "keelson/cluster/locate.h"
#include "keelson/cluster/yielding.h"
#include "keelson/object/placeholders.h"
#include "keelson/renderer/hooks.h"
#include "keelson/renderer/selectors.h"
#include "pass/records.h"
#include "takeover.h"

void rollout_begin(Rollout *rollout, const Target *target, const Home *home, Purpose purpose,
                   int revision)
{
    const Spec *spec = home->spec;
    if (rollout->occasion)
        return;
    rollout->occasion = home_occasion(home, revision);
    rollout->plan = (Plan){
        .target = target,
        .desired = {.purpose = purpose, .occasion = rollout->occasion},
        .spec = {.release = target->release,
                 .snapshot_namespace = spec->namespace,
                 .retain = spec->retain,
                 .purges = purpose == PURPOSE_UNINSTALL && spec->deletion_policy == DELETION_PURGE,
                 .take_ownership = spec->take_ownership},
    };
}

static int compare_keys(const void *first, const void *second)
{
    return strcmp((*(Object *const *)first)->key, (*(Object *const *)second)->key);
}

static void note_earlier_self(Object *object, const Object *old)
{
    placeholders_list_cleared(object->body, old->body, &object->cleared);
    if (!old->from_predecessor)
        return;
    if (!object->legacy)
        object->legacy = json_object();
    json_merge(object->legacy, old->body);
}

/* A failed revision after the deployed one may have written its fields too. No two of `objects`
 * have one key. */
static void note_earlier_selves(const Manifest *earlier, Manifest *objects)
{
    VECTOR(Object *) sorted = {0};
    VECTOR_EACH (object, objects) {
        json_free(TAKE(object->legacy));
        VECTOR_PUSH(&sorted, object);
    }
    if (!sorted.count)
        return;
    qsort(sorted.items, sorted.count, sizeof(Object *), compare_keys);
    VECTOR_EACH (old, earlier) {
        Object **found = bsearch(&old, sorted.items, sorted.count, sizeof(Object *), compare_keys);
        if (found)
            note_earlier_self(*found, old);
    }
    free(sorted.items);
}

static void mark_recreatable(const TargetSelectors *selectors, Manifest *manifest)
{
    VECTOR_EACH (object, manifest)
        object->is_recreatable = target_selectors_match(selectors, object->body);
}

static bool note_recreatable(const Spec *spec, Desired *desired, MemoryBudget *budget, Error *err)
{
    SCOPED(TargetSelectors) selectors = {0};
    SCOPED(TextList) names = {0};
    if (!json_first(spec->recreate))
        return true;
    JSON_EACH (target, spec->recreate)
        if (!target_selectors_add(&selectors, target, err))
            return error_wrap(err, "spec.recreate[%zu]", selectors.count);
    manifest_list_names(&desired->objects, &names);
    manifest_list_names(&desired->earlier, &names);
    if (!target_selectors_match_names(&selectors, &names, budget, err))
        return error_wrap(err, "spec.recreate");
    mark_recreatable(&selectors, &desired->objects);
    mark_recreatable(&selectors, &desired->earlier);
    return true;
}

bool rollout_load_objects(Rollout *rollout, Ledger *ledger, int revision, Manifest *objects,
                          const CrdBundle *coming, Error *err)
{
    const Target *target = rollout->plan.target;
    Desired *desired = &rollout->plan.desired;
    Manifest *earlier = &desired->earlier;
    manifest_clear(earlier);
    if (!records_collect_objects(ledger, revision, earlier, err))
        return false;
    if (objects && !takeover_collect_objects(target, ledger, earlier, err))
        return false;
    manifest_locate(earlier, target, NULL);
    if (objects) {
        manifest_locate(objects, target, coming);
        manifest_drop_overridden(objects);
        manifest_note_autoscalers(objects);
        note_earlier_selves(earlier, objects);
        desired->objects = *objects;
    }
    if (objects &&
        !yielding_note_ignored(ledger->spec->drift_ignore, objects, earlier, target->budget, err))
        return false;
    manifest_drop_overridden(earlier);
    rollout->has_objects = !objects || note_recreatable(ledger->spec, desired, target->budget, err);
    return rollout->has_objects;
}

static bool runs(const Desired *desired, const Hook *hook)
{
    for (Wave wave = 0; wave < WAVE_COUNT; wave++) {
        const char *event = wave_event(wave, desired->purpose);
        if (event && desired->waves & WAVE_BIT(wave) && hook_runs_at(hook, event))
            return true;
    }
    return false;
}

static bool may_hold_earlier(const Desired *desired, const Json *entry)
{
    if (desired->purpose == PURPOSE_UNINSTALL)
        return false;
    VECTOR_EACH (object, &desired->earlier)
        if (hook_entry_is_list(entry) || (json_text_is(entry, object->ref.kind, "kind") &&
                                          json_text_is(entry, object->ref.name, "name")))
            return true;
    return false;
}

bool rollout_load_hooks(Rollout *rollout, const Spec *spec, Json *entries, const CrdBundle *coming,
                        Error *err)
{
    const Target *target = rollout->plan.target;
    Desired *desired = &rollout->plan.desired;
    Hooks *hooks = &desired->hooks;
    hooks_clear(hooks);
    JSON_EACH (entry, entries) {
        Hook hook = {.entry = entry,
                     .position = hooks->count,
                     .is_skipped = hook_entry_is_skipped(entry, &spec->skipped_hooks)};
        if (runs(desired, &hook) || may_hold_earlier(desired, entry))
            VECTOR_PUSH(hooks, hook);
    }
    if (!hooks_parse(hooks, target->budget, err))
        return false;
    hooks_sort(hooks);
    VECTOR_EACH (hook, hooks)
        manifest_locate(&hook->objects, target, coming);
    rollout->has_hooks = true;
    return true;
}

/* It is created as the release's own if the manifest has it too. */
static Object make_namespace(const Plan *plan)
{
    const char *name = plan->spec.release.namespace;
    Object namespace = {
        .body = json_build("{'apiVersion': 'v1', 'kind': 'Namespace', 'metadata': {'name': %s, "
                           "'labels': {'name': %s}}}",
                           name, name),
        .is_release_namespace = true,
    };
    VECTOR_EACH (object, &plan->desired.objects)
        if (object_ref_is(&object->ref, "", "Namespace") && text_equal(object->ref.name, name))
            release_mark(&plan->spec.release, namespace.body);
    return namespace;
}

void rollout_load_prepared(Rollout *rollout, const Spec *spec, const Manifest *crds_folder,
                           const CrdBundle *coming)
{
    Manifest *prepared = &rollout->plan.desired.prepared;
    manifest_clear(prepared);
    if (spec->create_namespace)
        VECTOR_PUSH(prepared, make_namespace(&rollout->plan));
    VECTOR_EACH (object, crds_folder)
        VECTOR_PUSH(prepared, (Object){.body = json_copy(object->body)});
    manifest_locate(prepared, rollout->plan.target, coming);
}

static bool read_disposable(const Spec *spec, Plan *plan, const Manifest *retained, Error *err)
{
    TargetSelectors *selectors = &plan->spec.disposable;
    SCOPED(TextList) names = {0};
    target_selectors_clear(selectors);
    JSON_EACH (target, spec->disposable)
        if (!target_selectors_add(selectors, target, err))
            return error_wrap(err, "spec.disposable[%zu]", selectors->count);
    manifest_list_names(&plan->desired.objects, &names);
    manifest_list_names(&plan->desired.earlier, &names);
    manifest_list_names(retained, &names);
    VECTOR_EACH (hook, &plan->desired.hooks)
        manifest_list_names(&hook->objects, &names);
    return target_selectors_match_names(selectors, &names, plan->target->budget, err) ||
           error_wrap(err, "spec.disposable");
}

/* They go before the records' objects, whose bodies count and which are deleted first. */
bool rollout_load_disposable(Rollout *rollout, const Spec *spec, Manifest *retained, Error *err)
{
    Plan *plan = &rollout->plan;
    Manifest *earlier = &plan->desired.earlier;
    if (!json_first(spec->disposable) && !plan->spec.purges)
        return true;
    manifest_locate(retained, plan->target, NULL);
    if (!read_disposable(spec, plan, retained, err))
        return false;
    SCOPED(Manifest) recorded = TAKE(*earlier);
    VECTOR_EACH (object, retained)
        if (plan->spec.purges || target_selectors_match(&plan->spec.disposable, object->body))
            VECTOR_PUSH(earlier, TAKE(*object));
    VECTOR_EACH (object, &recorded)
        VECTOR_PUSH(earlier, TAKE(*object));
    manifest_drop_overridden(earlier);
    return true;
}

void rollout_forget_objects(Rollout *rollout)
{
    Desired *desired = &rollout->plan.desired;
    plan_forget_changes(&rollout->plan);
    manifest_clear(&desired->earlier);
    manifest_clear(&desired->prepared);
    desired->objects = (Manifest){0};
    rollout->has_objects = false;
}

void rollout_forget_looks(Rollout *rollout)
{
    Plan *plan = &rollout->plan;
    TextList gone = TAKE(plan->observed.gone);
    plan_forget_changes(plan);
    observed_clear(&plan->observed);
    plan->observed.gone = gone;
}

void rollout_clear(Rollout *rollout)
{
    rollout_forget_objects(rollout);
    plan_clear(&rollout->plan);
    target_selectors_clear(&rollout->plan.spec.disposable);
    hooks_clear(&rollout->plan.desired.hooks);
    retirees_clear(&rollout->plan.desired.retirees);
    free(rollout->occasion);
    *rollout = (Rollout){0};
}
