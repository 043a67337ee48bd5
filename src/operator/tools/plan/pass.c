/* One pass, from the resource to its verdict. */
#include "keelson/kube/files.h"
#include "keelson/kube/overlay.h"
#include "keelson/kube/write.h"
#include "pass/hints.h"
#include "pass/report.h"
#include "planner.h"
#include "reconcile/going_back.h"
#include "revision/unused.h"

enum {
    WARNING_LIMIT = 50
};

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

void plan_see_as_ready(Planner *planner, const Json *resource)
{
    AUTO(Json) seen = json_build("{'metadata': %j, 'spec': %j}", json_at(resource, "metadata"),
                                 json_at(resource, "spec"));
    Json *status = json_build("{'revision': 1, 'history': [{'revision': 1}], 'conditions': []}");
    static const char *const types[] = {CONDITION_READY, CONDITION_CRDS_READY};
    for (size_t i = 0; i < LENGTH(types); i++)
        json_append(json_at(status, "conditions"),
                    json_build("{'type': %s, 'status': 'True', 'observedGeneration': %d}", types[i],
                               (int)json_integer(resource, "metadata", "generation")));
    json_set(seen, "status", status);
    plan_see_release(planner, seen);
}

/* A chart that cannot be had or rendered is an error, and so is a right that the caller lacks. */
static bool is_refusal(const Reconcile *r, const Error *failure)
{
    switch (reason_of(failure)) {
    case REASON_FORBIDDEN:
        return !overlay_caller_was_refused(r->home.kube);
    case REASON_VALUES_INVALID:
        return failure->cause == CAUSE_LOST_SETTING;
    case REASON_KUBECONFIG_INVALID:
    case REASON_AWAITING_APPROVAL:
    case REASON_OUTSIDE_WINDOW:
    case REASON_CRD_CONFLICT:
    case REASON_CRD_CHANGE_UNSAFE:
    case REASON_OUTSIDE_VERSION_WINDOW:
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
    bool refused = is_refusal(r, failure);
    json_set_text(result, "result", refused ? "refused" : "error");
    if (refused || reason_of(failure) != REASON_PROGRESSING)
        json_set_text(result, "reason", reason_name(reason_of(failure)));
    AUTO(char) message = hint_at_variable(r->home.resource, failure->message);
    json_set_text(result, "message", message);
}

/* A release on its way announces no objects, so that its last step is compared with the cluster. */
static void leave_to_others(PlanPass *pass, bool passes, Json *resource)
{
    Reconcile *r = pass->r;
    bool deleted = passes && json_at(resource, "metadata", "deletionTimestamp");
    VECTOR_EACH (write, &pass->writes)
        if (deleted || (passes && !route_goes_on(&r->reporter.status)))
            overlay_announce(r->target.cluster->kube, write->path, TAKE(write->object));
    if (deleted) {
        peer_free(release_cache_take(&r->home.shared->releases, r->spec->key));
        return;
    }
    json_set(resource, "status", status_to_json(&r->reporter.status));
    plan_see_release(pass->planner, resource);
}

static void hear_warning(void *argument, const char *subject, const char *warning)
{
    PlanPass *pass = argument;
    AUTO(char) message = text_format("%s: %s", subject, warning);
    Json *warnings = json_ensure_array(pass->result, "warnings");
    if (json_count(warnings) < WARNING_LIMIT && !json_has_text(warnings, message))
        json_append(warnings, json_string(message));
}

static void begin(PlanPass *pass)
{
    Planner *planner = pass->planner;
    const Proposal *proposal = pass->proposal;
    plan_inherit(planner, proposal->admitted);
    if (!planner->has_only_files)
        plan_adopt_tenancy(planner, proposal->admitted, &pass->notes);
    Json *resource = json_copy(proposal->admitted);
    if (proposal->is_direct && proposal->repository)
        json_set(json_at(resource, "spec"), "chart",
                 json_build("{'repository': %j}", proposal->repository));
    Reconcile *r =
        reconcile_new(&planner->shared, &pass->job, &turns_alone, &report_to_nobody, resource);
    r->target.budget = NULL; /* a command shares its memory with no other pass */
    r->ledger.may_lack_keys = true;
    kube_on_warning(r->target.kube, hear_warning, pass);
    VECTOR_EACH (secret, &planner->request->files->secrets)
        secret_texts_add(&r->reporter.secrets, *secret);
    const Checkout *base = planner->request->files->base;
    for (size_t i = 0; base && i < base->secrets.count; i++)
        secret_texts_add(&r->reporter.secrets, base->secrets.items[i]);
    pass->r = r;
    pass->result = empty_result(r->spec->key);
}

Json *plan_pass(Planner *planner, Proposal *proposal, size_t number, bool *goes_on)
{
    SCOPED(PlanPass) pass = {.planner = planner, .proposal = proposal, .number = number};
    begin(&pass);
    Reconcile *r = pass.r;
    bool deletes = json_at(proposal->admitted, "metadata", "deletionTimestamp") != NULL;
    pass.stands_still = r->spec->suspend && !deletes && !going_back_is_due(&r->reporter);
    if (r->spec->kubeconfig)
        VECTOR_PUSH(&pass.notes, text_format("Its objects are in the cluster of Secret %s/%s",
                                             r->spec->namespace, r->spec->kubeconfig));
    if (pass.stands_still)
        text_list_add(&pass.notes,
                      "The release is suspended, so nothing happens until it is resumed");

    SCOPED(Error) failure = {0};
    bool passes = (deletes ? plan_deletion : plan_converge)(&pass, &failure);
    planner_await_turn(planner, number, NULL);
    if (r->target.cluster)
        files_expect_crd(r->target.kube, NULL);
    if (pass.is_outdated)
        return plan_pass(planner, proposal, number, goes_on);
    report_outcome(&r->reporter, passes ? NULL : &failure, NULL);
    give_verdict(&pass, passes ? NULL : &failure);
    proposal->may_pass = !passes && error_may_pass(&failure);

    /* Without a cluster, a chart that cannot be had says nothing about its release. */
    if (planner->has_only_files && json_text_is(pass.result, "error", "result"))
        plan_see_as_ready(planner, proposal->admitted);
    else if (!pass.stands_still)
        leave_to_others(&pass, passes, proposal->admitted);
    *goes_on = pass.goes_on;

    overlay_take_gaps(r->home.kube, &pass.notes);
    if (r->target.cluster)
        overlay_take_gaps(r->target.kube, &pass.notes);
    VECTOR_EACH (note, &pass.notes)
        json_append(json_ensure_array(pass.result, "notes"), json_string(*note));
    plan_hide_secrets(&r->reporter.secrets, pass.result);
    return TAKE(pass.result);
}
