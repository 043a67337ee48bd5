/* One pass, from the resource to its verdict. */
#include "keelson/kube/overlay.h"
#include "pass/report.h"
#include "planner.h"
#include "revision/unused.h"

static void plan_pass_clear(PlanPass *pass)
{
    VECTOR_EACH (write, &pass->writes) {
        free(write->path);
        json_free(write->object);
    }
    free(pass->writes.items);
    text_list_clear(&pass->notes);
    json_free(pass->result);
    json_free(pass->secret_places);
    json_free(pass->earlier_secret_places);
    reconcile_free(pass->r);
}
DEFINE_SCOPED(PlanPass, plan_pass_clear)

static Json *empty_result(const char *key)
{
    return json_build("{'release': %s, 'result': '', 'steps': [], 'objects': [], 'hooks': [], "
                      "'unusedValues': []}",
                      key);
}

Json *plan_error(const char *key, const char *message)
{
    Json *result = empty_result(key);
    json_set_text(result, "result", "error");
    json_set_text(result, "message", message);
    return result;
}

void plan_see_release(Planner *planner, const Json *resource)
{
    Peer *peer = peer_read(resource);
    peer_free(release_cache_take(&planner->shared.releases, peer->spec->key));
    release_cache_add(&planner->shared.releases, peer);
}

/* A chart that cannot be had or rendered is an error, and so is a right that the caller lacks. */
static bool is_refusal(const Target *target, const Error *failure)
{
    switch (reason_of(failure)) {
    case REASON_FORBIDDEN:
        return !overlay_caller_was_refused(target->kube);
    case REASON_VALUES_INVALID:
        return failure->cause == CAUSE_LOST_SETTING;
    case REASON_AWAITING_APPROVAL:
    case REASON_CRD_CONFLICT:
    case REASON_CRD_CHANGE_UNSAFE:
    case REASON_OUTSIDE_WINDOW:
    case REASON_DEPENDENCY_NOT_READY:
    case REASON_RESOURCE_CONFLICT:
    case REASON_INSTALL_FAILED:
    case REASON_UPGRADE_FAILED:
        return true;
    default:
        return false;
    }
}

static void give_verdict(PlanPass *pass, const Error *failure)
{
    Reconcile *r = pass->r;
    Json *result = pass->result;
    if (!failure) {
        bool changes = pass->changes || json_count(json_at(result, "objects"));
        json_set_text(result, "result", changes ? "changes" : "unchanged");
        return;
    }
    bool refused = is_refusal(&r->target, failure);
    json_set_text(result, "result", refused ? "refused" : "error");
    if (refused || reason_of(failure) != REASON_PROGRESSING)
        json_set_text(result, "reason", reason_name(reason_of(failure)));
    json_set_text(result, "message", failure->message);
}

/* A release on its way announces no objects, so that its last step is compared with the cluster. */
static void leave_to_others(PlanPass *pass, bool passes, Json *resource)
{
    Reconcile *r = pass->r;
    bool deleted = passes && json_at(resource, "metadata", "deletionTimestamp");
    VECTOR_EACH (write, &pass->writes)
        if (deleted || (passes && !route_goes_on(&r->reporter.status)))
            overlay_announce(r->target.cluster->kube, write->path, write->object);
    if (deleted) {
        peer_free(release_cache_take(&r->home.shared->releases, r->spec->key));
        return;
    }
    json_set(resource, "status", status_to_json(&r->reporter.status));
    plan_see_release(pass->planner, resource);
}

Json *plan_pass(Planner *planner, Json *resource, bool *goes_on)
{
    SCOPED(PlanPass) pass = {.planner = planner};
    plan_inherit(planner, resource);
    plan_adopt_tenancy(planner, resource, &pass.notes);
    Reconcile *r = reconcile_new(&planner->shared, &pass.job, &turns_alone, &report_to_nobody,
                                 json_copy(resource));
    r->target.budget = NULL; /* a command shares its memory with no other pass */
    r->ledger.may_lack_keys = true;
    pass.r = r;
    pass.result = empty_result(r->spec->key);

    bool deletes = json_at(resource, "metadata", "deletionTimestamp") != NULL;
    pass.stands_still = r->spec->suspend && !deletes;
    if (pass.stands_still)
        text_list_add(&pass.notes,
                      "The release is suspended, so nothing happens until it is resumed");

    SCOPED(Error) failure = {0};
    bool passes = (deletes ? plan_deletion : plan_converge)(&pass, &failure);
    report_outcome(&r->reporter, passes ? NULL : &failure, NULL);
    give_verdict(&pass, passes ? NULL : &failure);
    if (!pass.stands_still)
        leave_to_others(&pass, passes, resource);
    *goes_on = pass.goes_on;

    overlay_take_gaps(r->target.kube, &pass.notes);
    VECTOR_EACH (note, &pass.notes)
        json_append(json_ensure_array(pass.result, "notes"), json_string(*note));
    plan_hide_secrets(&r->reporter.secrets, pass.result);
    return TAKE(pass.result);
}
