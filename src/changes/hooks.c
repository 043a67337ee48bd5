/* The steps for the hooks of one event. */
#include "making.h"

typedef struct {
    Making *making;
    Wave wave;
    const Hook *hook;
} HookRun;

static Step empty_step(const HookRun *run, Object *object)
{
    return (Step){
        .wave = run->wave,
        .object = object,
        .hook = run->hook,
        .occasion = hook_has_policies(run->hook) ? OCCASION_HOOK : OCCASION_HOOK_BY_DEFAULT,
    };
}

char *desired_hook_run(const Desired *desired, Wave wave)
{
    return text_format("%s/%s", desired->occasion, wave_event(wave, desired->purpose));
}

/* A Namespace is never deleted as a hook, so it does not matter whose it is. */
static bool check_owner(const Making *making, Step *step, const Sighting *sighting)
{
    const Object *object = step->object;
    step->adopts = !text_set_has(&making->written, object->key) && !sighting->facts.is_namespace &&
                   !ownership_lets_hook(&sighting->ownership, object->is_custom);
    return !step->adopts || making->spec->take_ownership ||
           ownership_refuse(&sighting->ownership, "an object of that name exists, and is no hook",
                            &step->failure);
}

static void decide_replacement(Making *making, Step *step, const Sighting *sighting)
{
    if (!check_owner(making, step, sighting)) {
        step->action = STEP_REFUSE;
        return;
    }
    bool is_going = sighting->facts.terminating && !text_set_has(&making->made, step->object->key);
    if (is_going && !sighting->facts.is_namespace) {
        step->action = STEP_CREATE;
        step->is_terminating = true;
        return;
    }
    if (hook_replaces(step->hook, step->object))
        making_judge_deletions(making, step, 1);
    if (step->action == STEP_DELETE)
        step->action = STEP_RECREATE;
    else if (step->action == STEP_NONE)
        step->action = STEP_APPLY;
}

static Step decide_start(const HookRun *run, Object *object)
{
    Making *making = run->making;
    Step step = empty_step(run, object);
    Question question = {
        .kind = ASK_CREATION,
        .object = object,
        .hook = run->hook,
        .dry_run = run->wave != WAVE_TESTS && making_may_try(making, object),
    };
    const Sighting *sighting = making_look(making, question, &step);
    if (!sighting)
        return step;
    AUTO(char) name = desired_hook_run(making->desired, run->wave);
    if (!making_finds_present(making, object, sighting))
        step.action = STEP_CREATE;
    else if (!text_equal(sighting->hook_run, name))
        decide_replacement(making, &step, sighting);
    return step;
}

static void add_end(const HookRun *run, Object *object)
{
    Step step = empty_step(run, object);
    step.ends_hook = true;
    step.occasion = OCCASION_HOOK_END;
    if (object_has_generated_name(object))
        step.action = STEP_DELETE;
    else
        making_judge_deletions(run->making, &step, 1);
    making_add(run->making, step);
}

static void add_starts(HookRun *run, const char *event)
{
    VECTOR_EACH (hook, &run->making->desired->hooks) {
        run->hook = hook;
        VECTOR_EACH (object, &hook->objects)
            if (hook_runs_at(hook, event))
                making_add(run->making, decide_start(run, object));
    }
}

/* As in Helm, they go when the last hook of the event has run, the last first. */
static void add_ends(HookRun *run, const char *event)
{
    const Hooks *hooks = &run->making->desired->hooks;
    for (size_t i = hooks->count; i-- > 0;) {
        run->hook = &hooks->items[i];
        VECTOR_EACH (object, &run->hook->objects)
            if (hook_runs_at(run->hook, event) && hook_has_policy(run->hook, HOOK_SUCCEEDED))
                add_end(run, object);
    }
}

/* An uninstall that deletes the release's namespace has nowhere to run them. */
static bool has_lost_namespace(const Making *making)
{
    AUTO(char) key = object_ref_key(&(ObjectRef){.group = "",
                                                 .kind = "Namespace",
                                                 .namespace = "",
                                                 .name = (char *)making->spec->release.namespace});
    return text_set_has(&making->deleted, key);
}

void making_run_hooks(Making *making, Wave wave)
{
    const Desired *desired = making->desired;
    HookRun run = {.making = making, .wave = wave, .hook = desired->only_hook};
    const char *event = wave_event(wave, desired->purpose);
    if (!making_has_wave(making, wave) || has_lost_namespace(making))
        return;
    if (desired->only && desired->only_ends_hook) {
        add_end(&run, desired->only);
    } else if (desired->only) {
        making_add(making, decide_start(&run, desired->only));
    } else {
        add_starts(&run, event);
        add_ends(&run, event);
    }
}
