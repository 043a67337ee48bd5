/* Lets go of CRDs. This is the only place where Keelson deletes one. */
#include "executor.h"
#include "keelson/execute/execute.h"
#include "keelson/kube/list.h"
#include "keelson/kube/write.h"

/* Leaves `crd` with the metadata that it then has. */
static bool patch_crd(const Target *target, Json *crd, const Json *patch, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) patched = kube_merge_patch(target->kube, path, patch, KUBE_METADATA, err);
    if (patched)
        json_set(crd, "metadata", json_detach(patched, "metadata"));
    return patched != NULL;
}

static bool part_with(const Target *target, Json *crd, CrdParting parting, Error *err)
{
    AUTO(Json) patch = crd_release_patch(crd, parting);
    return patch_crd(target, crd, patch, err);
}

static bool check_empty(const Target *target, const Json *crd, bool *is_empty, Error *err)
{
    if (!crd_readable_version(crd))
        return error_set(err, "its objects cannot be listed");
    AUTO(char) path = crd_objects_path(crd, crd_readable_version(crd));
    SCOPED(KubeList) list = {
        .kube = target->kube, .path = path, .flags = KUBE_METADATA, .page_size = 1};
    *is_empty = !kube_list_next(&list);
    return kube_list_finish(&list, err);
}

/* The last look comes after the guard is lifted, so that only the delete follows it. */
static bool delete_if_empty(const Target *target, Json *crd, bool *is_empty, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    if (!part_with(target, crd, CRD_ABOUT_TO_BE_DELETED, err) ||
        !check_empty(target, crd, is_empty, err))
        return false;
    return !*is_empty || kube_delete(target->kube, path, crd, 0, err);
}

bool execute_delete_empty_crd(const Target *target, Json *crd, Error *err)
{
    bool is_empty = false;
    if (!delete_if_empty(target, crd, &is_empty, err))
        return false;
    return is_empty || error_set_kind(err, ERROR_CONFLICT, "it has objects");
}

/* This saves only what has changed since save_doomed(). */
static bool delete_with_objects(const Target *target, Json *crd, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    if (!part_with(target, crd, CRD_ABOUT_TO_BE_DELETED, err) ||
        !save_all_of(target, crd_name(crd), err))
        return false;
    return kube_delete(target->kube, path, crd, 0, err);
}

/* Leaves `*is_done` false if objects that were going are still there. */
static bool delete (Plan *plan, const Step *step, bool *is_done, Error *err)
{
    const Target *target = plan->target;
    Json *crd = step->object->body;
    *is_done = step->retiree->may_delete_objects;
    if (*is_done ? !delete_with_objects(target, crd, err)
                 : !delete_if_empty(target, crd, is_done, err))
        return false;
    if (*is_done)
        target_event(target, EVENT_NORMAL, "CRDDeleted", "CRD %s is deleted", crd_name(crd));
    return true;
}

static bool disown(Plan *plan, const Step *step, Error *err)
{
    const Retiree *retiree = step->retiree;
    Json *crd = step->object->body;
    AUTO(Json) to_helm = retiree->goes_to_helm ? leave_make_patch(crd) : NULL;
    if (to_helm && !patch_crd(plan->target, crd, to_helm, err))
        return error_wrap(err, "leaving it to Helm, whose rollback could delete it");
    if (retiree->is_owned && !part_with(plan->target, crd, retiree->parting, err))
        return false;
    plan_sighting(plan, step)->is_left = true;
    if (retiree->is_announced)
        target_event(plan->target, EVENT_NORMAL, "CRDKept", "CRD %s stays, with no owner: %s",
                     step->object->ref.name, step->reason);
    return true;
}

static bool name_in_error(const Step *step, Error *err)
{
    return error_wrap(err, "letting go of CRD %s", step->object->ref.name);
}

/* All are saved before the first goes, since the garbage collector takes one's objects with
 * another's. */
static bool save_doomed(Plan *plan, TextSet *saved, Error *err)
{
    VECTOR_EACH (step, &plan->changes.steps) {
        if (step->wave != WAVE_RETIRE_CRDS || step->action != STEP_DELETE)
            continue;
        if (step->retiree->may_delete_objects &&
            !save_all_of(plan->target, step->object->ref.name, err))
            return name_in_error(step, err);
        if (!save_steps(plan->target, &plan->observed, step, 1, saved, err))
            return name_in_error(step, err);
    }
    return true;
}

static const Step *find_obstacle(const Plan *plan)
{
    VECTOR_EACH (step, &plan->changes.steps)
        if (step->wave == WAVE_RETIRE_CRDS && step->failure.message)
            return step;
    return NULL;
}

static bool await_decisions(Plan *plan, PollTimer *timer, Error *err)
{
    for (const Step *step; (step = find_obstacle(plan));) {
        AUTO(char) name = text_copy(step->object->ref.name);
        if (!plan_await_answer(plan, step, timer, err))
            return error_wrap(err, "letting go of CRD %s", name);
    }
    return true;
}

bool execute_save_doomed(Plan *plan, Error *err)
{
    PollTimer timer = {0};
    SCOPED(TextSet) saved = {0};
    bool dooms = false;
    VECTOR_EACH (retiree, &plan->desired.retirees)
        dooms |= retiree->may_delete_objects && !retiree->keep_reason;
    plan->is_stale |= dooms;
    return !dooms || (await_decisions(plan, &timer, err) && save_doomed(plan, &saved, err));
}

/* Sets `*in_use` to a CRD that is not empty yet, if there is one. */
static bool run_steps(Plan *plan, const Step **in_use, Error *err)
{
    VECTOR_EACH (step, &plan->changes.steps) {
        bool is_done = true;
        if (step->wave != WAVE_RETIRE_CRDS)
            continue;
        if (step->action == STEP_DISOWN && !disown(plan, step, err))
            return name_in_error(step, err);
        if (step->action == STEP_DELETE && !delete (plan, step, &is_done, err))
            return name_in_error(step, err);
        if (!is_done)
            *in_use = step;
        else if (step->action == STEP_DELETE ||
                 (step->is_terminating && !step->retiree->keep_reason))
            text_list_add_once(&plan->going, step->object->path);
    }
    return true;
}

bool retire_run(Plan *plan, Error *err)
{
    for (PollTimer timer = {0};;) {
        const Step *in_use = NULL;
        if (!await_decisions(plan, &timer, err) || !save_doomed(plan, &plan->saved, err))
            return false;
        if (!run_steps(plan, &in_use, err))
            return false;
        if (!in_use)
            return true;
        AUTO(char) awaited = text_format(
            "the garbage collector to delete the last objects of CRD %s", in_use->object->ref.name);
        if (!target_wait(plan->target, &timer, awaited, err) || !plan_look_again(plan, err))
            return false;
    }
}
