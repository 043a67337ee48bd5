/* A pass over a release that is to stay. */
#include "crds/report.h"
#include "deploy/planning.h"
#include "deploy/release_phase.h"
#include "keelson/kube/files.h"
#include "pass/dependencies.h"
#include "pass/records.h"
#include "planner.h"
#include "reconcile/prepare.h"
#include "reconcile/steps.h"
#include "revision/apis.h"
#include "revision/bundle_store.h"
#include "revision/chart_version.h"
#include "revision/unused.h"

static void describe_revision(PlanPass *pass, const Revision *revision)
{
    Reconcile *r = pass->r;
    Json *result = pass->result;
    const HistoryEntry *entry = &revision->entry;
    json_set(result, "chart",
             shape_write(&chart_id_shape, entry_is_requested_rollback(entry)
                                              ? &entry->rollback.chart
                                              : &entry->chart));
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

static void describe_previous(PlanPass *pass)
{
    Ledger *ledger = &pass->r->ledger;
    SCOPED(ChartId) deployed = {0};
    SCOPED(Error) ignored = {0};
    if (chart_version_read_deployed(ledger, &deployed, &ignored) && deployed.version)
        json_set(pass->result, "previous", shape_write(&chart_id_shape, &deployed));
}

/* Charts also ask for old versions of built-in APIs, and for OpenShift's. */
static void describe_absent_apis(PlanPass *pass, const HistoryEntry *entry)
{
    SCOPED(TextList) absent = {0};
    JSON_EACH (answer, entry->apis) {
        AUTO(char) group = api_group_of(json_key(answer));
        bool is_old = text_ends_with(group, ".k8s.io") && strstr(json_key(answer), "/v1beta");
        if (!json_as_boolean(answer) && strchr(group, '.') && !is_old &&
            !strstr(group, "openshift"))
            text_list_add(&absent, json_key(answer));
    }
    AUTO(char) joined = text_list_join(&absent, ", ");
    if (absent.count)
        VECTOR_PUSH(&pass->notes,
                    text_format("The chart asks for APIs of which the files show nothing: %s. If "
                                "the cluster has one, name it with --api-versions",
                                joined));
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
static void leave_deployed(PlanPass *pass, const Revision *revision, CrdPlan *plan)
{
    Reconcile *r = pass->r;
    Status *status = &r->reporter.status;
    crds_report_done(&r->reporter, revision, plan);
    plan_announce_retired(pass->r->target.cluster, &revision->rollout.plan);
    plan_announce_crds(pass->r->target.cluster, plan);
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

/* The passes before this one may have added an API while it rendered. */
static bool take_turn(PlanPass *pass, const Revision *revision, size_t began_at, Error *err)
{
    Reconcile *r = pass->r;
    if (!planner_await_turn(pass->planner, pass->number, err))
        return false;
    if (began_at < pass->number &&
        !apis_have_changed(r->target.cluster, &r->target, &r->reporter, &revision->entry,
                           &revision->bundle, &pass->is_outdated, err))
        return false;
    VECTOR_EACH (entry, &revision->bundle)
        if (r->spec->crds.policy != CRD_POLICY_SKIP)
            files_expect_crd(r->target.kube, entry->crd);
    return !pass->is_outdated || error_set_kind(err, ERROR_CANCELLED, "its render is outdated");
}

static bool render(PlanPass *pass, Revision *revision, bool *begins, Error *err)
{
    Reconcile *r = pass->r;
    const Proposal *proposal = pass->proposal;
    size_t began_at = pass->planner->turn;
    SCOPED(Inputs) inputs = {.given = proposal->given,
                             .are_ignored = pass->planner->request->ignores_inputs,
                             .given_archive = proposal->archive,
                             .given_source =
                                 proposal->is_direct ? json_first(proposal->sources) : NULL};
    ReleaseDecision decision = {0};
    bool decided = prepare_decide(r, &inputs, revision, &decision, err);
    *begins = decided && prepare_begins_revision(decision, revision);
    bool prepared = decided && prepare_render(r, &inputs, decision, revision, err);
    describe_route(pass);
    describe_versions(pass);
    describe_encrypted(pass, proposal->given);
    if (decided)
        describe_previous(pass);
    if (revision->record)
        describe_revision(pass, revision);
    if (pass->planner->has_only_files)
        describe_absent_apis(pass, &revision->entry);
    return take_turn(pass, revision, began_at, prepared ? err : NULL) && prepared;
}

static bool make_changes(PlanPass *pass, Revision *revision, CrdPlan *plan, bool *begins,
                         Error *err)
{
    Reconcile *r = pass->r;
    if (!render(pass, revision, begins, err))
        return false;
    bool passes = prepare_plan(r, revision, plan, true, err);
    if (!pass->planner->installs)
        json_set(pass->result, "crds", plan_describe_crds(pass->planner, plan, &pass->changes));
    if (*revision->digest.text)
        json_set_text(pass->result, "digest", revision->digest.text);
    if (passes || reason_is_pending((Reason)err->reason)) {
        if (!revision_is_new(revision) && !plan_stored_revision(r, revision, plan, err))
            return false;
        if (!plan_find_secret_places(pass, revision->record, err))
            return false;
        plan_describe_changes(pass, &revision->rollout.plan);
    }
    if (pass->proposal->is_flux)
        plan_describe_flux(pass, &revision->rollout.plan, revision, plan);
    return passes;
}

/* The head's pass will read them back, as the operator's would. */
static bool store_revision(const PlanPass *pass, Revision *revision, Error *err)
{
    Reconcile *r = pass->r;
    HistoryEntry *entry = &revision->entry;
    SCOPED(Buffer) bundle = {0};
    if (!pass->proposal->is_replaced)
        crd_bundle_write(&bundle, &revision->bundle);
    if (bundle.length)
        entry->bundle = text_copy(digest_of(bundle.data, bundle.length).text);
    record_set_status(revision->record, RECORD_DEPLOYED, NULL);
    return bundle_store_save(&r->target, entry, &bundle, err) &&
           records_save(&r->ledger, revision->record, entry, err);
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
    if (!passes && err->reason == REASON_ROLLED_BACK) {
        pass->stands_still = true;
        text_list_add(&pass->notes, err->message);
        error_clear(err);
        return true;
    }
    bool may_wait = begins && !pass->planner->installs && !pass->is_outdated;
    if ((may_wait && !dependencies_check(&r->home, err)) || !passes)
        return false;
    if (revision.entry.operation == OPERATION_ROLLBACK && revision.entry.stage == STAGE_DONE) {
        pass->stands_still = true;
        text_list_add(&pass->notes,
                      revision.entry.rollback.is_requested
                          ? "It was rolled back. " STAYS_BACK
                          : "The upgrade to this chart and these values was rolled back, "
                            "and is not tried again until the spec changes");
    }
    if (pass->stands_still)
        return true;
    if (r->spec->create_namespace &&
        !plan_announce_namespace(r->target.cluster->kube, r->target.release.namespace, err))
        return false;
    if (pass->planner->installs && revision_is_new(&revision) &&
        !store_revision(pass, &revision, err))
        return false;
    leave_deployed(pass, &revision, &plan);
    return true;
}
