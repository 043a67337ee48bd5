/* The steps for objects that may be deleted: by a prune, a hook's policy, spec.recreate or an
 * uninstall. */
#include "keelson/base/secret_texts.h"
#include "making.h"

/* An object that has moved to a hook or to crds/ is still the release's. */
static void list_kept(const Desired *desired, TextSet *kept)
{
    if (desired->purpose == PURPOSE_UNINSTALL)
        return;
    if (desired->crds_folder)
        text_set_add_all(kept, desired->crds_folder);
    manifest_list_keys(&desired->objects, kept);
    VECTOR_EACH (hook, &desired->hooks)
        manifest_list_keys(&hook->objects, kept);
}

void making_list_leaving(const Making *making, Steps *steps)
{
    const Manifest *earlier = &making->desired->earlier;
    SCOPED(TextSet) kept = {0};
    if (earlier->count)
        list_kept(making->desired, &kept);
    for (size_t i = earlier->count; i-- > 0;) {
        Object *object = &earlier->items[i];
        bool may_exist = object->path || object->serving == SERVING_UNKNOWN;
        if (may_exist && !object_is_crd(object->body) && !text_set_has(&kept, object->key) &&
            !text_set_has(&making->deleted, object->key))
            VECTOR_PUSH(steps, (Step){.object = object});
    }
}

static const Sighting *sighting_of(const Making *making, const Step *step)
{
    return observed_find(making->observed, step->object->key);
}

static bool is_created_by_this_run(const Making *making, const Step *step)
{
    AUTO(char) run = step->ends_hook ? desired_hook_run(making->desired, step->wave) : NULL;
    return run && text_equal(sighting_of(making, step)->hook_created, run);
}

/* The texts are borrowed from the sighting. One that this change set makes holds nothing yet. */
static ObjectFacts facts_of(const Making *making, const Step *step)
{
    const Object *object = step->object;
    const Sighting *sighting = sighting_of(making, step);
    ObjectFacts facts = sighting->facts;
    if (text_set_has(&making->made, object->key))
        facts = (ObjectFacts){.is_custom = object->is_custom,
                              .is_namespace = object_ref_is(&object->ref, "", "Namespace")};
    const char *only_uid = making->desired->only_uid;
    facts.absent = !making_finds_present(making, object, sighting) || sighting->is_left ||
                   (only_uid && !text_equal(only_uid, sighting_uid(sighting)));
    facts.foreign = !ownership_lets_delete(&sighting->ownership);
    facts.kept |= object_says_keep(object->body);
    facts.adopted |= step->adopts;
    facts.is_disposable = target_selectors_match(&making->spec->disposable, object->body);
    facts.has_generated_value =
        object->has_generated_value && object_ref_is(&object->ref, "", "Secret");
    facts.is_new = is_created_by_this_run(making, step);
    const ChangeSpec *spec = making->spec;
    const char *name = object->ref.name;
    facts.is_own_namespace =
        facts.is_namespace &&
        (text_equal(name, spec->release.namespace) || text_equal(name, spec->snapshot_namespace) ||
         text_equal(name, spec->release.storage_namespace));
    return facts;
}

static Surroundings look_around(const Making *making, const Step *step)
{
    const TextList *looked_up = making->desired->looked_up;
    Surroundings around = {
        .looked_up = looked_up && secret_masks_fit(looked_up, step->object->key),
        .loses_crd = making_dooms_crd(making, step->object->resource),
        .owns_crd = making_owns_crd(making, step->object->resource),
        .referred_to = text_set_has(&making->referred_to, step->object->key),
        .outlived_by_data = making->leaves_data,
    };
    VECTOR_EACH (dependent, &step->collected) {
        if ((*dependent)->is_claim && !around.claim)
            around.claim = (*dependent)->title;
        if (!around.volume && making_finds_volume(making, *dependent))
            around.volume = (*dependent)->title;
    }
    return around;
}

static void spare_volumes(const Making *making, Step *step)
{
    size_t count = 0;
    VECTOR_EACH (dependent, &step->collected) {
        if (making_finds_volume(making, *dependent))
            VECTOR_PUSH(&step->spared, *dependent);
        else
            step->collected.items[count++] = *dependent;
    }
    step->collected.count = count;
}

/* `graph` is NULL before the dependents are known. */
static void decide(const Making *making, Step *step, const OwnerGraph *graph)
{
    static const StepAction actions[] = {
        [FATE_LEAVE] = STEP_NONE,
        [FATE_DELETE] = STEP_DELETE,
        [FATE_SAVE_AND_DELETE] = STEP_DELETE,
        [FATE_RETAIN] = STEP_RETAIN,
        [FATE_UPDATE_IN_PLACE] = STEP_APPLY,
        [FATE_REFUSE] = STEP_REFUSE,
    };
    ObjectFacts facts = facts_of(making, step);
    Surroundings around = look_around(making, step);
    VECTOR_EACH (dependent, &step->collected) {
        if (!(*dependent)->crd)
            continue;
        around.collects_custom = true;
        if (!around.user_resource && owner_graph_find(graph, (*dependent)->uid)->holds_data)
            around.user_resource = (*dependent)->title;
    }
    SCOPED(Verdict) verdict = verdict_decide(step->occasion, making->spec->retain, &facts, &around);
    const char *unsaveable = sighting_of(making, step)->unsaveable;
    if (verdict.fate == FATE_SAVE_AND_DELETE && unsaveable)
        verdict = (Verdict){.fate = FATE_RETAIN, .reason = text_copy(unsaveable)};

    step->action = facts.terminating ? STEP_NONE : actions[verdict.fate];
    step->is_terminating = facts.terminating && verdict_deletes(&verdict);
    step->saves = verdict.fate == FATE_SAVE_AND_DELETE;
    text_replace(&step->reason, verdict.reason);
    step->spared.count = 0;
    if (verdict.spares_volumes)
        spare_volumes(making, step);
}

/* A built-in hook that goes in the run that created it is not worth a search. */
static bool has_dependents_at_stake(const Making *making, const Step *step)
{
    if (step->action != STEP_DELETE || step->orphans ||
        text_set_has(&making->made, step->object->key))
        return false;
    return step->object->is_custom || !is_created_by_this_run(making, step);
}

bool making_knows_dependents(Making *making, Step *step, const Sighting *sighting)
{
    const Observed *observed = making->observed;
    if (text_set_has(&observed->searched, sighting_uid(sighting)))
        return true;
    step->action = STEP_UNDECIDED;
    if (observed->search_failure.message)
        step_put_off(step, &observed->search_failure);
    else
        making_ask(making, (Question){.kind = ASK_DEPENDENTS, .object = step->object});
    return false;
}

OwnerGraph making_graph(const Making *making)
{
    OwnerGraph graph = {0};
    VECTOR_EACH (dependent, &making->observed->dependents)
        owner_graph_add(&graph, dependent);
    VECTOR_EACH (uid, &making->going)
        owner_graph_doom(&graph, *uid);
    return graph;
}

void step_collect(Step *step, OwnerGraph *graph, const char *uid)
{
    OwnerNodes nodes = {0};
    owner_graph_collect(graph, uid, &nodes);
    VECTOR_EACH (node, &nodes)
        VECTOR_PUSH(&step->collected, (*node)->object);
    free(nodes.items);
}

static bool shares_dependent(const Step *step)
{
    VECTOR_EACH (dependent, &step->collected)
        if ((*dependent)->owners.count > 1)
            return true;
    return false;
}

/* In the order of the waves. One owner that stays is enough for a dependent, so it stops at such an
 * owner: the verdicts are then the same as when they are made again after that one's mark. */
static bool judge_in_order(const Making *making, Step *steps, size_t count, OwnerGraph *graph)
{
    bool spares = false;
    for (size_t i = 0; i < 2 * count; i++) {
        Step *step = &steps[i % count];
        if (step->object->is_custom != (i < count) || !has_dependents_at_stake(making, step))
            continue;
        step->collected.count = 0;
        step_collect(step, graph, sighting_uid(sighting_of(making, step)));
        decide(making, step, graph);
        spares |= step->action != STEP_DELETE;
        if (step->action != STEP_DELETE && shares_dependent(step))
            break;
    }
    return spares;
}

/* Tells whether one of the objects stays after all, so that less is collected with the others. */
static bool judge_by_dependents(const Making *making, Step *steps, size_t count)
{
    SCOPED(OwnerGraph) graph = making_graph(making);
    for (Step *step = steps; step < steps + count; step++) {
        const Sighting *sighting = sighting_of(making, step);
        OwnerNode *node = sighting ? owner_graph_find(&graph, sighting_uid(sighting)) : NULL;
        if (node && object_facts_show_data(&sighting->facts))
            node->holds_data = true;
        if (node && has_dependents_at_stake(making, step))
            owner_graph_doom(&graph, node->uid);
    }
    return judge_in_order(making, steps, count, &graph);
}

void making_note_deletion(Making *making, const Step *step)
{
    if (step->action != STEP_DELETE && !step->is_terminating)
        return;
    making->takes_snapshot |= step->saves;
    making_note_going(making, sighting_uid(sighting_of(making, step)));
    VECTOR_EACH (dependent, &step->collected) {
        making_note_going(making, (*dependent)->uid);
        if (step->wave == WAVE_DELETE && making->desired->purpose == PURPOSE_UNINSTALL)
            text_set_add(&making->going_late, (*dependent)->uid);
    }
}

void making_judge_deletions(Making *making, Step *steps, size_t count)
{
    bool is_complete = true;
    for (Step *step = steps; step < steps + count; step++) {
        Question question = {.kind = ASK_OBJECT, .object = step->object, .hook = step->hook};
        const Sighting *sighting = making_look(making, question, step);
        if (sighting)
            decide(making, step, NULL);
        is_complete &= sighting || step->failure.message;
    }
    /* One search serves them all. */
    for (Step *step = steps; step < steps + count; step++) {
        if (has_dependents_at_stake(making, step) && !is_complete)
            step->action = STEP_UNDECIDED;
        else if (has_dependents_at_stake(making, step))
            making_knows_dependents(making, step, sighting_of(making, step));
    }
    for (bool is_settled = false; !is_settled;) {
        bool spares = judge_by_dependents(making, steps, count);
        is_settled = !making_note_left_data(making, steps, count) && !spares;
    }
    for (Step *step = steps; step < steps + count; step++)
        if (step->hook || !object_ref_is(&step->object->ref, "", "Namespace"))
            making_note_deletion(making, step);
}

void making_try_deletion(Making *making, const Step *step)
{
    if (step->action == STEP_DELETE && !step->retiree && making->spec->dry_runs &&
        !sighting_of(making, step)->deletion.is_made)
        making_ask(making,
                   (Question){.kind = ASK_DELETION, .object = step->object, .dry_run = true});
}
