/* One step of WAVE_APPLY, from the look to the write. */
#include "executor.h"
#include "keelson/cluster/locate.h"
#include "keelson/cluster/yielding.h"
#include "keelson/execute/execute.h"
#include "keelson/kube/failure.h"
#include "keelson/loop/retry.h"
#include "trial.h"
#include "write.h"

static bool is_as_seen(const Plan *plan, const Step *step, const Json *live)
{
    const Json *seen = plan_sighting(plan, step)->identity;
    return live && json_equal(json_at(live, "metadata", "resourceVersion"),
                              json_at(seen, "metadata", "resourceVersion"));
}

static Json *create(const Plan *plan, const Object *object, Error *err)
{
    AUTO(Json) body = yielding_body(plan->target, object, NULL, YIELD_ON_DEPLOY, err);
    return body ? write_object(plan->target, object, body, NULL, err) : NULL;
}

static Json *write_decided(const Plan *one, const Step *step, Error *err)
{
    const Target *target = one->target;
    Sighting *sighting = plan_sighting(one, step);
    bool settles = sighting->live && one->desired.purpose != PURPOSE_REPAIR;
    if (settles && !ownership_take_fields(target, step->object, &sighting->live, err))
        return NULL;
    if (settles && !ownership_take(target, step, &sighting->live, err))
        return NULL;
    return write_object(target, step->object, sighting->apply.body, sighting->live, err);
}

/* Only the write itself tells whether a rejected dry run was right. Sets `*is_beaten` if it fails
 * because the object is no longer as it was seen. */
static Json *decide_and_write(const Plan *plan, Application *application, bool *is_beaten)
{
    Error *failure = &application->failure;
    bool repairs = plan->desired.purpose == PURPOSE_REPAIR;
    SCOPED(Plan) one = plan_of_step(plan, application->step);
    one.spec.dry_runs = repairs || application->step->action == STEP_NONE;
    if (!plan_make(&one, failure))
        return NULL;
    const Step *step = plan_last_step(&one);
    Sighting *sighting = plan_sighting(&one, step);
    bool is_refused = step->action == STEP_REFUSE && (repairs || !step->is_rejected);
    if (is_refused || sighting->failure.message) {
        error_copy(failure, &step->failure);
        return NULL;
    }
    application->exists = sighting->live != NULL;
    if (step->action == STEP_NONE)
        return sighting->live ? TAKE(sighting->live) : json_object();
    Json *written = write_decided(&one, step, failure);
    *is_beaten = !written && write_is_beaten(failure);
    return written;
}

/* What was planned needs no second look if it is a creation, which can only create. An object that
 * has not changed since needs no write. Sets `*is_settled` if that was all. */
static Json *take_short_cut(const Plan *plan, Application *application, bool *is_settled)
{
    const Step *step = application->step;
    Error *failure = &application->failure;
    AUTO(Json) live = NULL;
    if (step->action == STEP_CREATE) {
        live = create(plan, step->object, failure);
        *is_settled = live || !(write_is_beaten(failure) || failure->kind == ERROR_INVALID);
    } else if (step->action == STEP_NONE) {
        *is_settled = !kube_find(plan->target->kube, step->object->path, 0, &live, failure) ||
                      is_as_seen(plan, step, live);
    }
    return *is_settled ? TAKE(live) : NULL;
}

Json *application_try(const Plan *plan, Application *application)
{
    const Target *target = plan->target;
    Object *object = application->step->object;
    Error *failure = &application->failure;
    error_clear(failure);
    if (!object_locate(object, target, false, failure))
        return NULL;
    if (!object->path) {
        error_set_kind(failure, ERROR_INVALID, "it has no metadata.name");
        return NULL;
    }
    if (target->applied)
        subscription_expect(target->applied, object->path);
    bool is_settled = false;
    Json *live = application->tries++ ? NULL : take_short_cut(plan, application, &is_settled);
    for (Retry retry = {0}; !is_settled;) {
        bool is_beaten = false;
        error_clear(failure);
        live = decide_and_write(plan, application, &is_beaten);
        is_settled = !is_beaten || !retry_allows(&retry);
        if (is_beaten && is_settled)
            kube_fail(failure, (KubeFailure){ERROR_UNAVAILABLE, CAUSE_INTERNAL},
                      "it keeps changing: %s", failure->message);
    }
    return live;
}

static bool note_rejection(Plan *one, const Error *failure, Error *err)
{
    const Step *step = plan_last_step(one);
    Sighting *sighting = plan_sighting(one, step);
    Trial *trial = &sighting->apply;
    if (sighting->failure.message)
        return error_copy(err, &sighting->failure);
    error_copy(&trial->rejection, failure);
    trial->is_final = true;
    return !sighting->live || !step->object->is_recreatable ||
           trial_try_as_new(one->target, step->object, trial->body, trial, err);
}

bool application_make_way(const Plan *plan, Application *application, bool *has_way, Error *err)
{
    KubeCause cause = application->failure.cause;
    if (cause != CAUSE_IMMUTABLE && cause != CAUSE_DENIED && cause != CAUSE_ALLOCATED)
        return true;
    SCOPED(Plan) one = plan_of_step(plan, application->step);
    if (!plan_make(&one, err) || !note_rejection(&one, &application->failure, err))
        return false;
    if (!plan_make(&one, err))
        return false;
    const Step *step = plan_last_step(&one);
    if (step->action == STEP_REFUSE) {
        error_copy(&application->failure, &step->failure);
        return true;
    }
    *has_way = true;
    return removal_run(&one, WAVE_APPLY, err) && execute_await_gone(&one, err);
}
