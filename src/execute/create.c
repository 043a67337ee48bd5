/* Objects that are in no manifest: hooks, what crds/ holds, and the release's namespace. */
#include "executor.h"
#include "keelson/cluster/locate.h"
#include "keelson/execute/execute.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/write.h"
#include "keelson/object/body.h"
#include "keelson/object/placeholders.h"
#include "write.h"

Json *create_body(const Target *target, const Object *object, const char *run)
{
    Json *body = json_copy(object->body);
    body_normalise(body);
    if (!object->is_release_namespace)
        release_mark_created(&target->release, body);
    if (run)
        json_set_text(json_ensure(body, "metadata", "annotations"), ANNOTATION_HOOK_RUN, run);
    return body;
}

/* A create needs neither a name nor the right to patch. */
static Json *post(const Target *target, const Object *object, const Json *body, Error *err)
{
    AUTO(char) collection = object_collection(object, target, err);
    return collection ? kube_create(target->kube, collection, body, KUBE_AS_HELM, err) : NULL;
}

static Json *write_decided(const Plan *one, const Step *step, Error *err)
{
    const Target *target = one->target;
    const Object *object = step->object;
    AUTO(char) run = step->hook ? desired_hook_run(&one->desired, step->wave) : NULL;
    AUTO(Json) body = create_body(target, object, run);
    if (run && step->action == STEP_CREATE)
        json_set_text(json_at(body, "metadata", "annotations"), ANNOTATION_HOOK_CREATED, run);
    if (!object->path || object->is_release_namespace)
        return post(target, object, body, err);
    if (step->action == STEP_CREATE)
        return write_object(target, object, body, NULL, err);

    Sighting *sighting = plan_sighting(one, step);
    if (!ownership_take(target, step, &sighting->live, err))
        return NULL;
    placeholders_yield(body, sighting->live, &object->cleared);
    Json *written = write_object(target, object, body, sighting->live, err);
    AUTO(char) title = object_title(body);
    if (written && step->reason)
        target_event(target, EVENT_WARNING, "HookNotRecreated",
                     "The hook %s is updated in place and does not run anew, because %s. If it "
                     "holds no data, list it in spec.disposable",
                     title, step->reason);
    return written;
}

static bool make_room(Plan *one, Wave wave, Error *err)
{
    if (!plan_make(one, err) || !removal_run(one, wave, err))
        return false;
    if (!one->going.count)
        return true;
    return execute_await_gone(one, err) && plan_make(one, err);
}

/* Sets `*is_beaten` if it fails because somebody else came first. */
static bool try_once(const Plan *plan, const Step *planned, Json **live, bool *is_beaten,
                     Error *err)
{
    SCOPED(Plan) one = plan_of_step(plan, planned);
    if (!object_locate(planned->object, plan->target, false, err) ||
        !make_room(&one, planned->wave, err))
        return false;
    const Step *step = plan_last_step(&one);
    if (step->action == STEP_NONE) {
        *live = TAKE(plan_sighting(&one, step)->live);
        return true;
    }
    *live = write_decided(&one, step, err);
    *is_beaten = !*live && write_is_beaten(err);
    return *live || (step->object->is_release_namespace && err->kind == ERROR_CONFLICT);
}

bool create_run(const Plan *plan, const Step *step, Json **live, Error *err)
{
    for (PollTimer timer = {0};;) {
        SCOPED(Error) failure = {0};
        bool is_beaten = false;
        if (try_once(plan, step, live, &is_beaten, &failure))
            return true;
        if (!is_beaten && !kube_failure_will_pass(&failure))
            return error_move(err, &failure);
        if (!write_await(plan->target, &timer, step->object, &failure, err))
            return false;
    }
}
