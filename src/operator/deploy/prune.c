#include "deploy/prune.h"

#include "deploy/retained.h"
#include "pass/records.h"
#include "revision/earlier.h"

static bool select_objects(Reconcile *r, Revision *revision, Manifest *objects, Manifest *custom,
                           Error *err)
{
    return records_collect_objects(&r->ledger, revision->entry.revision, objects, err) &&
           earlier_select_leaving(r, revision, objects, custom, err);
}

static RemovalPlan empty_plan(const Reconcile *r, const Revision *revision)
{
    return (RemovalPlan){
        .release = &r->target,
        .occasion = revision->entry.unrequested ? OCCASION_UNREQUESTED_PRUNE : OCCASION_PRUNE,
        .looked_up = &revision->entry.looked_up,
    };
}

static bool remove_objects(Reconcile *r, RemovalPlan *plan, const Manifest *objects, Error *err)
{
    if (!removal_plan_make(plan, objects->items, objects->count, err) ||
        !removal_plan_carry_out(plan, err))
        return false;
    retained_note(&r->reporter.status.retained, plan);
    return true;
}

bool prune_run(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Manifest) custom = {0};
    SCOPED(Manifest) rest = {0};
    SCOPED(RemovalPlan) first = empty_plan(r, revision);
    SCOPED(RemovalPlan) second = empty_plan(r, revision);
    if (!select_objects(r, revision, &rest, &custom, err))
        return false;
    if (!remove_objects(r, &first, &custom, err) || !removal_plan_await(&first, err))
        return false;
    return remove_objects(r, &second, &rest, err);
}

bool prune_plan(Reconcile *r, Revision *revision, Manifest *objects, RemovalPlan *plan, Error *err)
{
    *plan = empty_plan(r, revision);
    return select_objects(r, revision, objects, NULL, err) &&
           removal_plan_make(plan, objects->items, objects->count, err);
}
