/* A webhook that does not answer would block the very revision that removes or loosens it. So that
 * step is run out of turn, once a write or a dry run has shown the need. */
#include "executor.h"
#include "keelson/kube/failure.h"
#include "keelson/object/webhooks.h"

static bool is_candidate(const Plan *plan, const Step *step)
{
    bool prunes = step->wave == WAVE_DELETE && step->action == STEP_DELETE;
    bool changes = step->wave == WAVE_APPLY && step->action == STEP_CHANGE;
    return (prunes || changes) && object_configures_webhooks(&step->object->ref) &&
           !text_list_has(&plan->unblocked, step->object->key);
}

static bool run_early(const Plan *plan, const Step *step, Error *err)
{
    if (step->wave == WAVE_DELETE) {
        SCOPED(Plan) one = plan_of_step(plan, step);
        return plan_make(&one, err) && removal_run(&one, WAVE_DELETE, err);
    }
    Application application = {.step = step};
    return kube_succeeded(application_try(plan, &application)) ||
           error_move(err, &application.failure);
}

static bool examine(const Plan *plan, const Step *step, const char *webhook, bool *lifts,
                    Error *err)
{
    AUTO(Json) live = NULL;
    if (!kube_find(plan->target->kube, step->object->path, 0, &live, err))
        return false;
    *lifts = webhooks_lift(live, step->wave == WAVE_APPLY ? step->object->body : NULL, webhook);
    return true;
}

static bool lift(Plan *plan, const Step *step, const char *webhook, Error *err)
{
    const Object *object = step->object;
    bool lifts = false;
    if (!examine(plan, step, webhook, &lifts, err))
        return false;
    if (!lifts || !is_candidate(plan, step))
        return true;
    text_list_add(&plan->unblocked, object->key);
    plan->is_stale = true;
    if (!run_early(plan, step, err))
        return false;
    AUTO(char) title = object_title(object->body);
    target_event(plan->target, EVENT_NORMAL, "Unblocked",
                 "%s is %s ahead of its turn, since a webhook does not answer", title,
                 step->wave == WAVE_APPLY ? "applied" : "deleted");
    return true;
}

bool execute_unblock(Plan *plan, const Error *trouble, Error *err)
{
    if (trouble->cause != CAUSE_WEBHOOK_DOWN || plan->desired.purpose == PURPOSE_UNINSTALL)
        return true;
    AUTO(char) webhook = kube_failed_webhook(trouble);
    VECTOR_EACH (step, &plan->changes.steps)
        if (is_candidate(plan, step) && !lift(plan, step, webhook, err))
            return object_name_in_error(step->object, err);
    return true;
}

bool execute_would_unblock(const Plan *plan, const Error *trouble)
{
    AUTO(char) webhook = kube_failed_webhook(trouble);
    SCOPED(Error) ignored = {0};
    bool lifts = false;
    VECTOR_EACH (step, &plan->changes.steps)
        if (is_candidate(plan, step) && examine(plan, step, webhook, &lifts, &ignored) && lifts)
            return true;
    return false;
}

bool execute_unblock_ahead(Plan *plan, Error *err)
{
    VECTOR_EACH (step, &plan->changes.steps) {
        const Sighting *sighting = step->doubt ? plan_sighting(plan, step) : NULL;
        if (!sighting)
            continue;
        const Trial *trials[] = {&sighting->apply, &sighting->creation, &sighting->deletion};
        for (size_t i = 0; i < LENGTH(trials); i++)
            if (!execute_unblock(plan, &trials[i]->rejection, err))
                return false;
    }
    return true;
}
