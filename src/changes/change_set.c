#include "keelson/changes/change_set.h"

#include "keelson/object/cause.h"

const char *wave_name(Wave wave)
{
    static const char *const names[WAVE_COUNT] = {
        [WAVE_CRDS] = "CRDs",
        [WAVE_PREPARE] = "Prepare",
        [WAVE_PRE_HOOKS] = "PreHooks",
        [WAVE_APPLY] = "Apply",
        [WAVE_DELETE_CUSTOM] = "DeleteCustom",
        [WAVE_DELETE] = "Delete",
        [WAVE_POST_HOOKS] = "PostHooks",
        [WAVE_TESTS] = "Tests",
        [WAVE_RETIRE_CRDS] = "RetireCRDs",
    };
    return names[wave];
}

const char *wave_event(Wave wave, Purpose purpose)
{
    static const char *const events[][2] = {
        [PURPOSE_INSTALL] = {"pre-install", "post-install"},
        [PURPOSE_UPGRADE] = {"pre-upgrade", "post-upgrade"},
        [PURPOSE_ROLL_BACK] = {"pre-rollback", "post-rollback"},
        [PURPOSE_REPAIR] = {NULL, NULL},
        [PURPOSE_UNINSTALL] = {"pre-delete", "post-delete"},
    };
    if (wave == WAVE_PRE_HOOKS || wave == WAVE_POST_HOOKS)
        return events[purpose][wave == WAVE_POST_HOOKS];
    return wave == WAVE_TESTS ? "test" : NULL;
}

void retirees_clear(Retirees *retirees)
{
    VECTOR_EACH (retiree, retirees) {
        object_clear(&retiree->crd);
        free(retiree->keep_reason);
    }
    free(TAKE(*retirees).items);
}

const char *step_action_name(StepAction action)
{
    static const char *const names[] = {
        [STEP_NONE] = "None",           [STEP_CREATE] = "Create",     [STEP_CHANGE] = "Change",
        [STEP_APPLY] = "Apply",         [STEP_RECREATE] = "Recreate", [STEP_DELETE] = "Delete",
        [STEP_RETAIN] = "Retain",       [STEP_DISOWN] = "Disown",     [STEP_REFUSE] = "Refuse",
        [STEP_UNDECIDED] = "Undecided",
    };
    return names[action];
}

bool step_deletes(const Step *step)
{
    return step->action == STEP_DELETE || step->action == STEP_RECREATE;
}

void step_clear(Step *step)
{
    free(step->reason);
    error_clear(&step->failure);
    free(step->doubt);
    free(step->collected.items);
    free(step->spared.items);
    *step = (Step){0};
}

const Step *changes_find(const ChangeSet *changes, StepAction action)
{
    VECTOR_EACH (step, &changes->steps)
        if (step->action == action)
            return step;
    return NULL;
}

bool step_fail(const Step *step, Purpose purpose, Error *err)
{
    AUTO(char) title = object_title(step->object->body);
    error_copy(err, &step->failure);
    if (step->hook)
        return error_wrap(err, "the %s hook %s", wave_event(step->wave, purpose), title);
    if (step->retiree)
        return error_wrap(err, "letting go of CRD %s", step->object->ref.name);
    return error_wrap(err, "%s%s", WAVE_BIT(step->wave) & WAVES_THAT_DELETE ? "deleting " : "",
                      title);
}

/* The revision itself may bring back a webhook or an API that is down, or grant a right. */
static bool blocks(const Step *step)
{
    KubeCause cause = step->failure.cause;
    bool may_be_cured = cause == CAUSE_WEBHOOK_DOWN || cause == CAUSE_API_DOWN ||
                        cause == CAUSE_NOT_SERVED || step->failure.kind == ERROR_FORBIDDEN;
    return step->action == STEP_UNDECIDED && step->failure.message && !may_be_cured;
}

bool changes_check(const ChangeSet *changes, Purpose purpose, Error *err)
{
    const Step *refused = changes_find(changes, STEP_REFUSE);
    if (refused) {
        step_fail(refused, purpose, err);
        return refused->is_rejected &&
               error_wrap(err, "nothing is written, since a dry run failed");
    }
    VECTOR_EACH (step, &changes->steps)
        if (blocks(step))
            return step_fail(step, purpose, err);
    return true;
}

void changes_clear(ChangeSet *changes)
{
    VECTOR_EACH (step, &changes->steps)
        step_clear(step);
    free(changes->steps.items);
    free(changes->questions.items);
    manifest_clear(&changes->crds);
    *changes = (ChangeSet){0};
}
