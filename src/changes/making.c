/* Puts the waves together. */
#include "making.h"

static void making_clear(Making *making)
{
    text_set_clear(&making->asked);
    text_set_clear(&making->written);
    text_set_clear(&making->made);
    text_set_clear(&making->deleted);
    text_list_clear(&making->going);
    text_set_clear(&making->going_set);
    text_set_clear(&making->going_late);
    text_set_clear(&making->doomed_crds);
    text_set_clear(&making->referred_to);
    text_set_clear(&making->cleared_kinds);
}
DEFINE_SCOPED(Making, making_clear)

bool making_has_wave(const Making *making, Wave wave)
{
    return making->desired->waves & WAVE_BIT(wave);
}

void making_ask(Making *making, Question question)
{
    AUTO(char) key = text_format("%d %s", question.kind, question.object->key);
    if (text_set_add(&making->asked, key))
        VECTOR_PUSH(&making->changes->questions, question);
}

void step_put_off(Step *step, const Error *failure)
{
    step->action = STEP_UNDECIDED;
    step->saves = false;
    error_copy(&step->failure, failure);
}

static bool is_answered(const Sighting *sighting, QuestionKind kind)
{
    if (!sighting || sighting->is_outdated)
        return false;
    if (sighting->failure.message)
        return true;
    if (kind == ASK_APPLY)
        return sighting->apply.is_made;
    return kind != ASK_CREATION || sighting->creation.is_made;
}

const Sighting *making_look(Making *making, Question question, Step *step)
{
    const Sighting *sighting = observed_find(making->observed, question.object->key);
    if (!is_answered(sighting, question.kind)) {
        making_ask(making, question);
        step->action = STEP_UNDECIDED;
        return NULL;
    }
    if (!sighting->failure.message || sighting->is_left)
        return sighting;
    step_put_off(step, &sighting->failure);
    return NULL;
}

bool making_finds_present(const Making *making, const Object *object, const Sighting *sighting)
{
    if (text_set_has(&making->written, object->key))
        return true;
    return !sighting->facts.absent && !text_set_has(&making->deleted, object->key);
}

void making_note_going(Making *making, const char *uid)
{
    if (*uid && text_set_add(&making->going_set, uid))
        text_list_add(&making->going, uid);
}

void making_add(Making *making, Step step)
{
    const char *key = step.object->key;
    bool is_new = step.action == STEP_CREATE || step.action == STEP_RECREATE;
    bool writes = is_new || step.action == STEP_CHANGE || step.action == STEP_APPLY;
    if (step.action == STEP_DELETE) {
        text_set_remove(&making->written, key);
        text_set_add(&making->deleted, key);
    }
    if (writes && !object_has_generated_name(step.object))
        text_set_add(&making->written, key);
    if (is_new)
        text_set_add(&making->made, key);
    VECTOR_PUSH(&making->changes->steps, step);
}

static StepAction action_on_crd(const CrdStep *crd)
{
    if (!crd->live)
        return STEP_CREATE;
    return crd->change && crd->change->recreates ? STEP_RECREATE : STEP_CHANGE;
}

/* src/crd has decided on these. */
static void add_crds(Making *making)
{
    const CrdPlan *plan = making->desired->crds;
    Manifest *objects = &making->changes->crds;
    if (!plan || !making_has_wave(making, WAVE_CRDS))
        return;
    VECTOR_EACH (crd, &plan->steps)
        VECTOR_PUSH(
            objects,
            (Object){.body = json_build("{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s}}",
                                        CRD_API_VERSION, CRD_KIND, crd->name)});
    for (size_t i = 0; i < objects->count; i++) {
        const CrdStep *crd = &plan->steps.items[i];
        object_identify(&objects->items[i]);
        if (crd->composed)
            making_add(making, (Step){.wave = WAVE_CRDS,
                                      .action = action_on_crd(crd),
                                      .redefines = crd->change != NULL,
                                      .object = &objects->items[i]});
    }
}

static Occasion occasion_of_leaving(const Making *making)
{
    if (making->desired->purpose == PURPOSE_UNINSTALL)
        return making->spec->purges ? OCCASION_PURGE : OCCASION_UNINSTALL;
    return making->desired->is_unrequested ? OCCASION_UNREQUESTED_PRUNE : OCCASION_PRUNE;
}

/* What leaves is judged together, since an object may go only with all of its owners. Whether a CRD
 * or a Namespace is empty depends on the rest. */
static void judge_leaving(Making *making, Steps *steps)
{
    Steps leaving = {0};
    if (making->desired->waves & WAVES_THAT_DELETE)
        making_list_leaving(making, &leaving);
    making_survey_leaving(making, &leaving);
    VECTOR_EACH (step, &leaving) {
        step->wave = step->object->is_custom ? WAVE_DELETE_CUSTOM : WAVE_DELETE;
        step->occasion = occasion_of_leaving(making);
        const Object *only = making->desired->only;
        if (making_has_wave(making, step->wave) && (!only || only == step->object))
            VECTOR_PUSH(steps, *step);
    }
    free(leaving.items);
    making_judge_deletions(making, steps->items, steps->count);
    if (making_has_wave(making, WAVE_RETIRE_CRDS))
        making_retire(making, steps);
    VECTOR_EACH (step, steps) {
        making_judge_namespace(making, step);
        making_try_deletion(making, step);
    }
}

static void add_wave(Making *making, Steps *steps, Wave wave)
{
    VECTOR_EACH (step, steps) {
        if (!step->object || step->wave != wave)
            continue;
        making_spare_volumes(making, step);
        making_add(making, TAKE(*step));
    }
}

ChangeSet changes_make(const Observed *observed, const Desired *desired, const ChangeSpec *spec)
{
    ChangeSet changes = {0};
    SCOPED(Making) making = {
        .observed = observed, .desired = desired, .spec = spec, .changes = &changes};
    VECTOR_EACH (uid, &observed->gone)
        making_note_going(&making, *uid);

    add_crds(&making);
    making_prepare(&making);
    making_run_hooks(&making, WAVE_PRE_HOOKS);
    making_apply(&making);

    Steps leaving = {0};
    judge_leaving(&making, &leaving);
    add_wave(&making, &leaving, WAVE_DELETE_CUSTOM);
    if (desired->purpose == PURPOSE_UNINSTALL)
        add_wave(&making, &leaving, WAVE_RETIRE_CRDS);
    add_wave(&making, &leaving, WAVE_DELETE);
    making_run_hooks(&making, WAVE_POST_HOOKS);
    making_run_hooks(&making, WAVE_TESTS);
    add_wave(&making, &leaving, WAVE_RETIRE_CRDS);
    free(leaving.items);

    if (!changes.questions.count)
        making_judge_rejections(&making);
    return changes;
}
