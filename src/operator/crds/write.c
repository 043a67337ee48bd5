#include "write.h"

#include "keelson/execute/execute.h"
#include "keelson/kube/write.h"
#include "migrate.h"
#include "served.h"

enum {
    /* A change may start a child and read pages of objects. A new CRD is only a request, and the
     * API server establishes several sooner if it has them all. */
    CHANGE_WIDTH = 4,
    CREATION_WIDTH = 16,
};

typedef struct {
    Reconcile *r;
    CrdStep *steps;
    Guard *guard; /* NULL in a dry run */
} Writing;

static size_t width_for(const CrdStep *steps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (steps[i].composed && steps[i].live)
            return CHANGE_WIDTH;
    return CREATION_WIDTH;
}

static Json *put(Kube *kube, const CrdStep *step, const Json *crd, KubeFlags flags, Error *err)
{
    AUTO(char) path = crd_path(step->live ? step->name : NULL);
    return (step->live ? kube_replace : kube_create)(kube, path, crd, flags | KUBE_METADATA, err);
}

static bool try_step(size_t index, void *argument, Error *err)
{
    const Writing *writing = argument;
    const CrdStep *step = &writing->steps[index];
    if (!step->composed || (step->change && step->change->recreates))
        return true;
    /* The server refuses to lose a stored version before its objects have moved. */
    AUTO(Json) lenient = step->change && step->change->moves_to
                             ? crd_with_old_versions(step->composed, step->live)
                             : NULL;
    SCOPED(Error) failure = {0};
    json_free(put(writing->r->target.kube, step, lenient ? lenient : step->composed, KUBE_DRY_RUN,
                  &failure));
    if (!failure.message || failure.cause == CAUSE_NO_DRY_RUN)
        return true;
    error_move(err, &failure);
    return error_wrap(err, "CRD %s would be refused, so none is written", step->name);
}

bool crds_dry_run(Reconcile *r, const CrdPlan *plan, Error *err)
{
    return task_each(plan->steps.count, width_for(plan->steps.items, plan->steps.count), try_step,
                     &(Writing){.r = r, .steps = plan->steps.items}, err);
}

static Json *recreate(Reconcile *r, const CrdStep *step, Error *err)
{
    AUTO(char) collection = crd_path(NULL);
    AUTO(Json) crd = json_copy(step->composed);
    json_set(crd, "metadata",
             json_build("{'name': %s, 'labels': %j, 'annotations': %j}", step->name,
                        json_at(crd, "metadata", "labels"),
                        json_at(crd, "metadata", "annotations")));
    if (!execute_delete_empty_crd(&r->target, step->live, err))
        return NULL;
    for (Milliseconds deadline = clock_now() + SECONDS(30);;) {
        Json *created = kube_create(r->target.kube, collection, crd, KUBE_METADATA, err);
        if (created || err->kind != ERROR_CONFLICT || clock_now() > deadline ||
            !task_sleep(200, err))
            return created;
    }
}

static Json *write_definition(Guard *guard, const CrdStep *step, Error *err)
{
    const CrdChange *change = step->change;
    if (!change)
        return put(guard->r->target.kube, step, step->composed, 0, err);
    if (change->recreates)
        return recreate(guard->r, step, err);
    if (change->moves_to)
        return crds_retire_versions(guard, change, err);
    if (!text_equal(crd_storage_version(step->live), crd_storage_version(step->composed)))
        return crds_put_and_await_storage(guard, change, step->composed, err);
    SCOPED(Watches) watches = {0};
    if (!guard_check(guard, change, &watches, err))
        return NULL;
    return guard_replace(guard, change, &watches, step->composed, KUBE_METADATA, err);
}

static bool moves_objects(const CrdStep *step)
{
    return step->change && step->change->moves_to;
}

static bool write_step(const Writing *writing, size_t index, Error *err)
{
    CrdStep *step = &writing->steps[index];
    AUTO(Json) written = write_definition(writing->guard, step, err);
    if (!written)
        return error_wrap(err, "writing CRD %s", step->name);
    text_replace(&step->uid, json_text(written, "metadata", "uid"));
    return true;
}

static bool write_plain_step(size_t index, void *argument, Error *err)
{
    const Writing *writing = argument;
    const CrdStep *step = &writing->steps[index];
    return !step->composed || moves_objects(step) || write_step(writing, index, err);
}

/* Migrations go first and one by one: they are what can still fail, and they report progress. */
static bool write_all(Writing *writing, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++)
        if (moves_objects(&writing->steps[i]) && !write_step(writing, i, err))
            return false;
    return task_each(count, width_for(writing->steps, count), write_plain_step, writing, err);
}

bool crds_write(Guard *guard, CrdPlan *plan, Error *err)
{
    Reconcile *r = guard->r;
    Writing writing = {.r = r, .steps = plan->steps.items, .guard = guard};
    if (write_all(&writing, plan->steps.count, err) &&
        crds_await_served(r->target.cluster, &r->target, plan, err))
        return true;
    return reconcile_fail_write(r, err);
}
