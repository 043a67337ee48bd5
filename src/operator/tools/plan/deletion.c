/* A pass over a release that is deleted. */
#include "deploy/uninstall.h"
#include "pass/rights.h"
#include "planner.h"

static const char *const departure_names[] = {
    [DEPARTURE_UNINSTALL] = "Uninstall",    [DEPARTURE_ORPHAN] = "Orphan",
    [DEPARTURE_ORPHAN_WITH_ALL] = "Orphan", [DEPARTURE_HAND_OVER] = "HandOver",
    [DEPARTURE_ABANDON] = "Orphan",
};

static void hand_over(Planner *planner, const Status *status, const char *successor)
{
    Status inherited = {.chart = status->chart,
                        .revision = status->revision,
                        .history = status->history,
                        .retained = status->retained};
    if (!planner->handed_over)
        planner->handed_over = json_object();
    json_set(planner->handed_over, successor, status_to_json(&inherited));
}

void plan_inherit(const Planner *planner, Json *resource)
{
    AUTO(char) key = release_key_of(resource);
    AUTO(char) request = release_request(resource);
    Json *status = json_copy(json_at(planner->handed_over, key));
    JSON_EACH (entry, json_at(status, "history"))
        if (json_at(entry, "request"))
            json_set_text(entry, "request", request);
    if (status && !json_at(resource, "status", "history"))
        json_set(resource, "status", status);
    else
        json_free(status);
}

bool plan_deletion(PlanPass *pass, Error *err)
{
    SCOPED(Uninstall) u = {.r = pass->r};
    pass->changes = true;
    if (!uninstall_plan(&u, err))
        return false;
    json_set_text(pass->result, "deletion", departure_names[u.departure.kind]);
    if (u.departure.cause)
        VECTOR_PUSH(&pass->notes,
                    text_format("The release is not uninstalled, since %s", u.departure.cause));
    if (u.departure.successor) {
        AUTO(char) successor = rights_describe_release(&pass->r->home, u.departure.successor);
        json_set_text(pass->result, "successor", successor);
        hand_over(pass->planner, &pass->r->reporter.status, u.departure.successor);
    }
    if (pass->r->reporter.status.chart.version)
        json_set(pass->result, "previous",
                 shape_write(&chart_id_shape, &pass->r->reporter.status.chart));
    if (u.departure.kind == DEPARTURE_ABANDON)
        return true;
    plan_describe_changes(pass, &u.rollout.plan);
    if (pass->proposal->is_flux)
        plan_describe_flux(pass, &u.rollout.plan, NULL, NULL);
    plan_announce_retired(pass->r->target.cluster, &u.rollout.plan);
    return true;
}
