#include "prepare.h"

#include "approval.h"
#include "crds/phase.h"
#include "decide/renewal.h"
#include "deploy/planning.h"
#include "dropped_fields.h"
#include "going_back.h"
#include "keelson/cluster/health.h"
#include "keelson/execute/execute.h"
#include "keelson/kube/discovery.h"
#include "pass/abroad.h"
#include "pass/records.h"
#include "pass/recovery.h"
#include "pass/report.h"
#include "revision/chart_version.h"
#include "revision/secret_values.h"
#include "revision/takeover.h"
#include "steps.h"

/* Whether a revision was made only because an API came or went, or a certificate aged. The state
 * alone does not tell if the pass that saw it was cut short. */
static bool is_unrequested(const Status *status, ReleaseState state, const HistoryEntry *entry)
{
    const HistoryEntry *deployed = history_find(&status->history, status->revision);
    if (state == RELEASE_APIS_CHANGED || state == RELEASE_RENEWAL_DUE)
        return true;
    return state != RELEASE_REQUESTED_AGAIN && entry_is_own(deployed) &&
           text_equal(deployed->inputs, entry->inputs) && !json_equal(deployed->apis, entry->apis);
}

/* For an entry that has these inputs, and was recovered or stored without that list. */
static void note_sources(HistoryEntry *latest, const Inputs *inputs)
{
    if (latest->operation != OPERATION_ROLLBACK)
        VECTOR_EACH (source, &inputs->giving)
            text_list_add_once(&latest->values_from, *source);
}

/* What a pass reads first, in parts that can run side by side. */
typedef struct {
    Reconcile *r;
    Inputs *inputs;
} Loading;

static bool discover(void *argument, Error *err)
{
    const Reconcile *r = ((const Loading *)argument)->r;
    return worker_discover(&r->worker, r->target.kube, err);
}

/* A release with a new spec will probably be rendered, which would ask for it only then. */
static bool ask_version(void *argument, Error *err)
{
    const Reconcile *r = ((const Loading *)argument)->r;
    const Status *status = &r->reporter.status;
    if (!status->history.count || status->observed_generation != home_generation(&r->home))
        free(discovery_server_version(r->target.kube, err));
    return true;
}

static bool list_records(void *argument, Error *err)
{
    return records_list(&((const Loading *)argument)->r->ledger, err);
}

static bool load_inputs(void *argument, Error *err)
{
    const Loading *loading = argument;
    Reconcile *r = loading->r;
    return inputs_load(&r->home, &r->reporter, &r->worker, loading->inputs, err);
}

/* With `inputs`, it loads those meanwhile, and what is wrong with them is told first. */
static bool read_ledger(Reconcile *r, Inputs *inputs, Error *err)
{
    static TaskPart *const parts[] = {load_inputs, discover, ask_version, list_records, NULL};
    if (!task_together(inputs ? parts : parts + 1, &(Loading){r, inputs}, err))
        return false;
    return takeover_check_owner(&r->home, &r->target, &r->ledger, err) &&
           recovery_run(&r->ledger, &r->worker, err);
}

static bool compare_inputs(const Ledger *ledger, const Inputs *inputs, ReleaseObservation *seen,
                           Error *err)
{
    bool are_same = false;
    if (seen->latest &&
        !digests_match_inputs(ledger, seen->latest, &inputs->digest, &are_same, err))
        return false;
    seen->inputs_changed = seen->latest && !are_same;
    return true;
}

/* A route would lead a release that is to stay back forward again. */
static bool choose_inputs(Reconcile *r, Inputs *inputs, ReleaseObservation *seen, Error *err)
{
    if (!compare_inputs(&r->ledger, inputs, seen, err))
        return false;
    if (release_stays_back(seen))
        return true;
    return steps_choose(r, inputs, err) &&
           (!inputs->version || compare_inputs(&r->ledger, inputs, seen, err));
}

/* With NULL for `inputs`, they count as unchanged. */
static bool observe(Reconcile *r, Inputs *inputs, ReleaseDecision *decision, Revision *revision,
                    Error *err)
{
    AUTO(char) request = release_request(r->home.resource);
    SCOPED(ChartId) helms_chart = {0};
    ReleaseObservation seen = revision_observe_records(&r->ledger, request);
    seen.command = report_find_command(&r->reporter).verb;
    seen.rotation_asked = inputs && rotation_is_asked(seen.latest, r->spec->rotate);
    seen.renew_at = inputs ? entry_renewal_time(seen.latest) : 0;
    if (!going_back_observe_helm(&r->ledger, &seen, &helms_chart, err))
        return false;
    if (inputs && !choose_inputs(r, inputs, &seen, err))
        return false;
    if (!seen.rolled_back_by_helm && !revision_observe(r, &seen, revision, err))
        return false;
    *decision = release_decide(&seen);
    if (decision->state == RELEASE_LEFT_ALONE)
        return going_back_leave_alone(&r->reporter, &seen, &helms_chart, err);
    if (inputs && !release_action_renders(decision->action))
        note_sources(history_latest(r->ledger.history), inputs);
    return true;
}

static bool decide_without_inputs(Reconcile *r, ReleaseDecision *decision, Revision *revision,
                                  Error *err)
{
    if (!read_ledger(r, NULL, err) || !going_back_begin(&r->ledger, revision, err))
        return false;
    if (revision->record) {
        *decision = (ReleaseDecision){RELEASE_IN_PROGRESS, ACTION_ROLL_BACK};
        secret_values_recall(&r->home, &r->target, revision->record, &r->reporter);
        return true;
    }
    if (!observe(r, NULL, decision, revision, err))
        return false;
    return !release_action_renders(decision->action) ||
           error_set(err,
                     "the latest revision is due to be replaced; `keelson plan` shows by what");
}

/* The ledger is read again afterwards, since a repository may take long to answer. A missing right
 * is left until then, so that what is wrong with the inputs is told first. */
static bool look_at_deployed(Reconcile *r, Inputs *inputs, Error *err)
{
    SCOPED(Error) failure = {0};
    if (!json_at(r->home.resource, "spec", "chart", "repository"))
        return true;
    if (read_ledger(r, NULL, &failure) &&
        chart_version_read_deployed(&r->ledger, &inputs->deployed, &failure))
        return true;
    chart_id_replace(&inputs->deployed, &r->reporter.status.chart);
    return failure.kind == ERROR_FORBIDDEN || error_move(err, &failure);
}

static bool load(Reconcile *r, Inputs *inputs, Error *err)
{
    if (*r->spec->chart_configmap)
        return read_ledger(r, inputs, err);
    return look_at_deployed(r, inputs, err) && load_inputs(&(Loading){r, inputs}, err) &&
           read_ledger(r, NULL, err);
}

bool prepare_decide(Reconcile *r, Inputs *inputs, Revision *revision, ReleaseDecision *decision,
                    Error *err)
{
    reconcile_enter(r, PHASE_LOAD);
    if (!abroad_connect(r, inputs->given, err))
        return false;
    if (!health_checks_compile(&r->target, err))
        return reason_give(REASON_HEALTH_CHECK_INVALID, err);
    if (inputs->are_ignored || going_back_is_due(&r->reporter))
        return decide_without_inputs(r, decision, revision, err);
    return load(r, inputs, err) && observe(r, inputs, decision, revision, err);
}

bool prepare_begins_revision(ReleaseDecision decision, const Revision *revision)
{
    return release_action_renders(decision.action) ||
           (decision.action == ACTION_RESUME && revision->entry.stage == STAGE_PRE_HOOKS &&
            revision->entry.operation != OPERATION_ROLLBACK);
}

bool prepare_render(Reconcile *r, Inputs *inputs, ReleaseDecision decision, Revision *revision,
                    Error *err)
{
    if (!release_action_renders(decision.action))
        return true;

    reconcile_enter(r, PHASE_RENDER);
    revision_clear(revision);
    if (!steps_check_route(r, inputs, err) || !revision_render(r, inputs, revision, err))
        return crd_phase_explain_render(&r->home, err);
    revision->archive = TAKE(inputs->archive);
    revision->entry.unrequested =
        is_unrequested(&r->reporter.status, decision.state, &revision->entry);
    return steps_check_version(&r->reporter, revision, err);
}

static bool plan_new_revision(Reconcile *r, Revision *revision, const PlanningScope *scope,
                              Error *err)
{
    const Plan *plan = &revision->rollout.plan;
    if (!revision_check(r, revision, err) ||
        !planning_deploy(r, revision, STAGE_PRE_HOOKS, scope, err))
        return false;
    return changes_check(&plan->changes, plan->desired.purpose, err);
}

bool prepare_refuse(Reconcile *r, Error *err)
{
    if (err->kind == ERROR_CONFLICT)
        return reason_give(REASON_RESOURCE_CONFLICT, err);
    return worker_fail(&r->worker, ledger_failure_reason(&r->ledger), err);
}

bool prepare_plan(Reconcile *r, Revision *revision, CrdPlan *crds, bool keeps_objects, Error *err)
{
    PlanningScope scope = {.crds = crds, .keeps_objects = keeps_objects};
    if (!crd_phase_plan(r, revision, crds, err))
        return steps_suggest(r, revision, crds, err);
    if (!revision_is_new(revision))
        return true;
    bool is_planned = plan_new_revision(r, revision, &scope, err);
    if (crds->obstacle.message && !execute_would_unblock(&revision->rollout.plan, &crds->obstacle))
        return crd_phase_report_obstacle(r, crds, err);
    if (!is_planned)
        return prepare_refuse(r, err);
    if (revision->entry.operation == OPERATION_ROLLBACK)
        return true;
    bool passes = dropped_fields_check(r, revision, crds, err) && approval_check(r, revision, err);
    buffer_clear(&revision->archive);
    json_free(TAKE(revision->config));
    return passes;
}
