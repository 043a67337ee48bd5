/* A pass over a release that is deleted. */
#include "deploy/uninstall.h"
#include "pass/rights.h"
#include "planner.h"

static const char *const departure_names[] = {
    [DEPARTURE_UNINSTALL] = "Uninstall",
    [DEPARTURE_ORPHAN] = "Orphan",
    [DEPARTURE_ORPHAN_WITH_ALL] = "Orphan",
    [DEPARTURE_HAND_OVER] = "HandOver",
};

bool plan_deletion(PlanPass *pass, Error *err)
{
    SCOPED(Uninstall) u = {.r = pass->r};
    pass->changes = true;
    if (!uninstall_plan(&u, err))
        return false;
    json_set_text(pass->result, "deletion", departure_names[u.departure.kind]);
    if (u.departure.successor) {
        AUTO(char) successor = rights_describe_release(&pass->r->home, u.departure.successor);
        json_set_text(pass->result, "successor", successor);
    }
    plan_describe_changes(pass, &u.rollout.plan);
    plan_announce_retired(pass->planner, &u.rollout.plan);
    return true;
}
