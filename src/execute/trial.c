#include "trial.h"

#include "executor.h"
#include "keelson/cluster/yielding.h"
#include "keelson/kube/failure.h"
#include "keelson/loop/retry.h"
#include "keelson/object/difference.h"
#include "keelson/object/estimate.h"
#include "keelson/object/field_managers.h"
#include "rewrite.h"
#include "write.h"

static bool is_no_answer(const Error *failure)
{
    return failure->kind == ERROR_CANCELLED ||
           (failure->kind == ERROR_UNAVAILABLE && failure->cause == CAUSE_OTHER);
}

bool trial_try_as_new(const Target *target, const Object *object, const Json *body, Trial *trial,
                      Error *err)
{
    KubeCause cause = trial->rejection.cause;
    SCOPED(Error) failure = {0};
    if (cause != CAUSE_DENIED && cause != CAUSE_VALIDATION && cause != CAUSE_OLD_VERSION)
        return true;
    trial->is_valid_as_new =
        rewrite_is_valid_as_new(target, object, body, &trial->dropped, &failure);
    trial->is_invalid_as_new = failure.cause == CAUSE_VALIDATION;
    return !is_no_answer(&failure) || error_move(err, &failure);
}

static Json *send_once(const TrialRequest *request, const Json *body, bool as_new, Trial *trial)
{
    const Target *target = request->plan->target;
    const Object *object = request->question->object;
    error_clear(&trial->rejection);
    if (!as_new)
        return write_dry_run(target, object, body, request->live, &trial->dropped,
                             &trial->rejection);
    rewrite_is_valid_as_new(target, object, body, &trial->dropped, &trial->rejection);
    return NULL;
}

/* Leaves `*result` NULL if there is a rejection, or if nothing is tried. */
static bool dry_run(const TrialRequest *request, const Json *body, bool as_new, Trial *trial,
                    Json **result, Error *err)
{
    const Object *object = request->question->object;
    Error *rejection = &trial->rejection;
    if (!request->question->dry_run || text_set_has(request->silent_kinds, object->resource))
        return true;
    for (Retry retry = {0};;) {
        *result = send_once(request, body, as_new, trial);
        if (rejection->cause != CAUSE_INTERNAL || !retry_allows(&retry))
            break;
        if (!task_sleep(retry_delay(&retry), err))
            return false;
    }
    if (kube_failure_will_pass(rejection))
        text_set_add(request->silent_kinds, object->resource);
    return !is_no_answer(rejection) || error_move(err, rejection);
}

static bool try_deploy(const TrialRequest *request, const Json *body, Trial *trial, Json **result,
                       Error *err)
{
    const Object *object = request->question->object;
    const Json *live = request->live;
    if (!dry_run(request, body, false, trial, result, err))
        return false;
    if (!live)
        return true;
    trial->has_earlier_manager = field_managers_need_take_over(object, live);
    if (!*result) {
        *result = estimate_apply(body, live);
        trial->effect = *result ? EFFECT_CONTENT : EFFECT_UNKNOWN;
        return trial_try_as_new(request->plan->target, object, body, trial, err);
    }
    if (difference_in_content(live, *result))
        trial->effect = EFFECT_CONTENT;
    else
        trial->effect = difference_in_own_fields(live, *result) ? EFFECT_OWNERS : EFFECT_NONE;
    return true;
}

/* A dry run that only rules out hidden drift may fail without harm. What a rollback could not put
 * back is no drift, and nor is what a mutating webhook adds to each write, which nobody owns. */
static bool try_repair(const TrialRequest *request, const Json *body, Trial *trial, Json **result,
                       Error *err)
{
    const Json *live = request->live;
    AUTO(Json) estimate = live ? estimate_overlay(body, live) : NULL;
    trial->effect = EFFECT_NONE;
    if (!live || (!estimate && !estimate_may_miss_drift(body, live)))
        return true;
    SCOPED(Error) failure = {0};
    if (!dry_run(request, body, false, trial, result, &failure) &&
        (estimate || failure.kind == ERROR_CANCELLED))
        return error_move(err, &failure);

    SCOPED(Error) rejection = TAKE(trial->rejection);
    bool is_untried = !*result && (!rejection.message || rejection.cause == CAUSE_NO_DRY_RUN);
    bool stays = request->question->object->is_rolled_back && rejection.kind == ERROR_INVALID;
    if (is_untried && estimate)
        *result = json_copy(estimate);
    if (*result && difference_in_content(live, *result) &&
        (estimate || difference_in_own_fields(live, *result))) {
        trial->effect = EFFECT_CONTENT;
        trial->fields = difference_name_fields(live, *result);
        trial->managers = difference_name_managers(live, *result);
    } else if (!*result && estimate && !stays) {
        trial->rejection = TAKE(rejection);
        trial->is_final = true;
    } else if (!*result && (!rejection.message || rejection.kind == ERROR_UNAVAILABLE)) {
        trial->effect = EFFECT_UNKNOWN;
    }
    return true;
}

bool trial_apply(const TrialRequest *request, Trial *trial, Error *err)
{
    const Plan *plan = request->plan;
    bool repairs = plan->desired.purpose == PURPOSE_REPAIR;
    AUTO(Json) result = NULL;
    AUTO(Json) body = yielding_body(plan->target, request->question->object, request->live,
                                    repairs ? YIELD_ON_DRIFT : YIELD_ON_DEPLOY, err);
    if (!body || !(repairs ? try_repair : try_deploy)(request, body, trial, &result, err))
        return false;
    trial->is_made = true;
    if (plan->keeps_objects) {
        trial->body = TAKE(body);
        trial->result = trial->effect == EFFECT_CONTENT ? TAKE(result) : NULL;
    }
    return true;
}

bool trial_create(const TrialRequest *request, Trial *trial, Error *err)
{
    const Question *question = request->question;
    const Hook *hook = question->hook;
    bool stays = request->live && (!hook || !hook_replaces(hook, question->object));
    AUTO(Json) body = create_body(request->plan->target, question->object, NULL);
    AUTO(Json) result = NULL;
    if ((hook || !stays) && !dry_run(request, body, !stays, trial, &result, err))
        return false;
    trial->is_made = true;
    trial->is_invalid_as_new = !stays && trial->rejection.cause == CAUSE_VALIDATION;
    if (request->plan->keeps_objects)
        trial->body = json_copy(body);
    return !stays || trial_try_as_new(request->plan->target, question->object, body, trial, err);
}

bool trial_delete(const Target *target, const Object *object, Sighting *sighting, Error *err)
{
    Trial *trial = &sighting->deletion;
    trial_clear(trial);
    kube_delete(target->kube, object->path, sighting->identity, KUBE_DRY_RUN, &trial->rejection);
    trial->is_made = true;
    return !is_no_answer(&trial->rejection) || error_move(err, &trial->rejection);
}
