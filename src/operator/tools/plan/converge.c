/* A pass over a release that is to stay. */
#include "crds/report.h"
#include "deploy/planning.h"
#include "pass/dependencies.h"
#include "planner.h"
#include "reconcile/prepare.h"
#include "reconcile/steps.h"
#include "revision/chart_version.h"
#include "revision/unused.h"

static void describe_revision(PlanPass *pass, const Revision *revision)
{
    Reconcile *r = pass->r;
    Json *result = pass->result;
    const HistoryEntry *entry = &revision->entry;
    json_set(result, "chart", shape_write(&chart_id_shape, &entry->chart));
    json_set(result, "revision", json_number(entry->revision));
    json_set(result, "unusedValues", unused_describe(&r->reporter, revision));
    VECTOR_EACH (warning, &revision->warnings)
        json_append(json_ensure_array(result, "warnings"), json_string(*warning));
    if (revision->may_restart_pods)
        text_list_add(
            &pass->notes,
            "The takeover may restart pods once: Helm's checksum annotations cover "
            "generated values that it discarded, and Keelson's cover those that are kept");
    pass->changes = !entry_is_deployed(entry);
}

static void describe_route(PlanPass *pass)
{
    VECTOR_EACH (version, &pass->r->reporter.status.route.next)
        json_append(json_ensure_array(pass->result, "route"), json_string(*version));
}

static void describe_versions(PlanPass *pass)
{
    AUTO(char) newer = chart_version_describe_newer(&pass->r->reporter.status);
    AUTO(char) missing = chart_version_describe_missing(&pass->r->reporter.status);
    if (newer)
        text_list_add_once(&pass->notes, newer);
    if (missing)
        text_list_add_once(&pass->notes, missing);
}

static void describe_encrypted(PlanPass *pass, const Json *given)
{
    const Home *home = &pass->r->home;
    SourceScope scope = {.namespace = home->spec->namespace, .given = given};
    JSON_EACH (source, json_at(home->resource, "spec", "valuesFrom")) {
        const char *kind = json_text(source, "kind"), *name = json_text(source, "name");
        if (!source_is_given_encrypted(&scope, kind, name))
            continue;
        AUTO(char) note = text_format("%s %s is encrypted in the files, so the plan takes the "
                                      "cluster's, and does not show a change to it",
                                      kind, name);
        text_list_add_once(&pass->notes, note);
    }
}

/* The history stays as it is until the last step, since the records on the way are not stored. */
static void leave_deployed(PlanPass *pass, const Revision *revision, const CrdPlan *plan)
{
    Reconcile *r = pass->r;
    Status *status = &r->reporter.status;
    crds_report_done(&r->reporter, revision, plan);
    plan_announce_crds(pass->planner, plan);
    plan_announce_retired(pass->planner, &revision->rollout.plan);
    chart_id_replace(&status->chart, entry_deployed_chart(&revision->entry));
    shape_clear(&migration_shape, &status->crds.migration);
    size_t steps = status->route.next.count;
    steps_note_done(&r->reporter);
    if (route_goes_on(status)) {
        pass->goes_on = status->route.next.count < steps;
        status->revision = record_heads_deployed(&r->ledger.records)->revision;
        return;
    }
    HistoryEntry entry = entry_copy(&revision->entry);
    entry.stage = STAGE_DONE;
    status->revision = entry.revision;
    history_add(&status->history, entry);
    history_settle(&status->history);
}

/* The operator makes this change set when the release phase begins. Drift that is only reported
 * gets no step. */
static bool plan_stored_revision(Reconcile *r, Revision *revision, const CrdPlan *crds, Error *err)
{
    PlanningScope scope = {.crds = crds, .keeps_objects = true};
    const Plan *plan = &revision->rollout.plan;
    Stage stage = revision->entry.stage;
    if (r->spec->drift == DRIFT_REPORT)
        r->spec->drift = DRIFT_IGNORE;
    bool is_made = stage == STAGE_DONE ? planning_repair(r, revision, false, &scope, err)
                                       : planning_deploy(r, revision, stage, &scope, err);
    return (is_made && changes_check(&plan->changes, plan->desired.purpose, err)) ||
           prepare_refuse(r, err);
}

static bool make_changes(PlanPass *pass, Revision *revision, CrdPlan *plan, bool *begins,
                         Error *err)
{
    Reconcile *r = pass->r;
    const PlanRequest *request = pass->planner->request;
    SCOPED(Inputs) inputs = {.given = request->given,
                             .given_archive = request->archive,
                             .given_chart = request->chart_configmap};
    ReleaseDecision decision = {0};
    bool decided = prepare_decide(r, &inputs, revision, &decision, err);
    *begins = decided && prepare_begins_revision(decision, revision);
    bool prepared = decided && prepare_render(r, &inputs, decision, revision, err);
    describe_route(pass);
    describe_versions(pass);
    describe_encrypted(pass, request->given);
    if (revision->record)
        describe_revision(pass, revision);
    if (!prepared)
        return false;
    bool passes = prepare_plan(r, revision, plan, true, err);
    json_set(pass->result, "crds", plan_describe_crds(plan, &pass->changes));
    if (*revision->digest.text)
        json_set_text(pass->result, "digest", revision->digest.text);
    if (!passes && err->reason != REASON_AWAITING_APPROVAL)
        return false;
    if (!revision_is_new(revision) && !plan_stored_revision(r, revision, plan, err))
        return false;
    if (!plan_find_secret_places(pass, revision->record, err))
        return false;
    plan_describe_changes(pass, &revision->rollout.plan);
    return passes;
}

/* The operator looks at dependsOn first. Here it comes last, so that the changes are shown even
 * while they would have to wait. */
bool plan_converge(PlanPass *pass, Error *err)
{
    Reconcile *r = pass->r;
    SCOPED(Revision) revision = {0};
    SCOPED(CrdPlan) plan = {0};
    bool begins = false;
    bool passes = make_changes(pass, &revision, &plan, &begins, err);
    if ((begins && !dependencies_check(&r->home, err)) || !passes)
        return false;
    if (revision.entry.operation == OPERATION_ROLLBACK && revision.entry.stage == STAGE_DONE) {
        pass->stands_still = true;
        text_list_add(&pass->notes, "The upgrade to this chart and these values was rolled back, "
                                    "and is not tried again until the spec changes");
    }
    if (pass->stands_still)
        return true;
    if (r->spec->create_namespace &&
        !plan_announce_namespace(r->target.cluster->kube, r->target.release.namespace, err))
        return false;
    leave_deployed(pass, &revision, &plan);
    return true;
}
