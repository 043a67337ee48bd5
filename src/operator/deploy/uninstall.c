#include "uninstall.h"

#include <limits.h>

#include "crds/retire.h"
#include "keelson/execute/execute.h"
#include "pass/abroad.h"
#include "pass/dependencies.h"
#include "pass/finalizer.h"
#include "pass/records.h"
#include "pass/recovery.h"
#include "pass/report.h"
#include "pass/rights.h"
#include "retained.h"
#include "revision/bundle_store.h"
#include "revision/secret_values.h"
#include "revision/takeover.h"

#define SKIP_ADVICE ". To go on without it, add it to spec.hooks.skip"

void uninstall_clear(Uninstall *u)
{
    departure_clear(&u->departure);
    rollout_clear(&u->rollout);
    record_free(u->record);
}

static bool list_records(void *argument, Error *err)
{
    Reconcile *r = argument;
    return records_list_consistently(&r->ledger, err);
}

/* Only to have it done by the time that it is needed. */
static bool discover_ahead(void *argument, Error *err)
{
    const Reconcile *r = argument;
    worker_discover(&r->worker, r->target.kube, err);
    return true;
}

/* Leaves `r->ledger.records` empty unless the Helm release is this ChartRelease's. */
static bool find_release(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    SCOPED(Error) failure = {0};
    const char *other_owner = NULL;
    bool found = task_together((TaskPart *[]){list_records, discover_ahead, NULL}, r, &failure) &&
                 recovery_run(&r->ledger, &r->worker, &failure) &&
                 takeover_find_other_owner(&r->home, &r->ledger, &other_owner, &failure);
    if (!found || other_owner || !r->reporter.status.history.count)
        record_heads_clear(&r->ledger.records);
    /* A release that was refused for want of rights has written nothing. */
    bool never_began = failure.kind == ERROR_FORBIDDEN && !r->reporter.status.history.count &&
                       !finalizer_carries_history(&r->home);
    return found || never_began || error_move(err, &failure);
}

static bool begin(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    const HistoryEntry *latest = history_latest(r->ledger.history);
    rollout_begin(&u->rollout, &r->target, &r->home, PURPOSE_UNINSTALL,
                  latest ? latest->revision : 0);
    return worker_discover(&r->worker, r->target.kube, err);
}

static bool await_dependents(Uninstall *u, Error *err)
{
    return !u->r->reporter.status.history.count ||
           dependents_check(&u->r->home, u->departure.loses_access, err);
}

static bool is_uninstalling(const Record *record)
{
    return text_equal(record_status(record), "uninstalling");
}

/* Nothing may hold the finalizer of one that loses its access, and a namespace that is going takes
 * no new object. */
static bool check_hooks_can_run(const Uninstall *u, bool *can_run, Error *err)
{
    const Target *target = &u->r->target;
    bool is_going = u->departure.loses_access || !u->record;
    if (!is_going && json_first(json_at(u->record->content, "hooks")) &&
        !departure_check_namespace(target->cluster, target->release.namespace, &is_going, err))
        return false;
    *can_run = !is_going;
    return true;
}

/* The record's status remembers that the pre-delete hooks have run: later, what they need is gone.
 */
static bool load_hooks(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    const HistoryEntry *latest = history_latest(&r->reporter.status.history);
    bool can_run = false;
    if (r->ledger.records.count && entry_is_own(latest) &&
        !records_load(&r->ledger, latest, &u->record, err))
        return false;
    secret_values_recall(&r->home, &r->target, u->record, &r->reporter);
    if (!check_hooks_can_run(u, &can_run, err))
        return false;
    if (!can_run)
        return true;
    u->rollout.plan.desired.waves |= WAVE_BIT(WAVE_POST_HOOKS);
    if (!is_uninstalling(u->record))
        u->rollout.plan.desired.waves |= WAVE_BIT(WAVE_PRE_HOOKS);
    return rollout_load_hooks(&u->rollout, r->spec, json_at(u->record->content, "hooks"), NULL,
                              err);
}

static bool load_objects(Uninstall *u, Error *err)
{
    u->rollout.plan.desired.waves |= WAVES_THAT_DELETE;
    return !u->r->ledger.records.count ||
           rollout_load_objects(&u->rollout, &u->r->ledger, INT_MAX, NULL, NULL, err);
}

static bool load_disposable(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    SCOPED(Manifest) retained = {0};
    if (!retained_list_objects(&r->target, &r->reporter.status.retained, &retained, err))
        return false;
    if (u->rollout.plan.spec.purges && r->ledger.records.count &&
        !retained_find_objects(&r->target, &retained, err))
        return false;
    return rollout_load_disposable(&u->rollout, r->spec, &retained, err);
}

/* A successor may take the CRDs as it would one that the chart had dropped. */
static Retirement retirement_of(const Uninstall *u)
{
    const Departure *departure = &u->departure;
    if (departure->kind == DEPARTURE_HAND_OVER)
        return (Retirement){.policy = ON_DELETE_KEEP, .parting = CRD_LEFT_BY_UPGRADE};
    if (departure->kind != DEPARTURE_UNINSTALL)
        return (Retirement){.policy = ON_DELETE_KEEP, .parting = CRD_LEFT_TO_HELM};
    return (Retirement){.policy =
                            departure->loses_access ? ON_DELETE_KEEP : u->r->spec->crds.on_delete,
                        .parting = CRD_LEFT_BY_UNINSTALL};
}

static bool load_crds(Uninstall *u, Error *err)
{
    Retirement retirement = retirement_of(u);
    u->rollout.plan.desired.waves |= WAVE_BIT(WAVE_RETIRE_CRDS);
    return crds_list_owned(u->r, &retirement, &u->rollout.plan.desired.retirees, err);
}

static bool make_changes(Uninstall *u, Error *err)
{
    Plan *plan = &u->rollout.plan;
    plan->best_effort = u->departure.loses_access;
    plan->spec.dry_runs = !plan->best_effort && !u->r->spec->skips_dry_run;
    if (!plan_make(plan, err))
        return false;
    if (plan->best_effort || changes_check(&plan->changes, PURPOSE_UNINSTALL, err))
        return true;
    const Step *refused = changes_find(&plan->changes, STEP_REFUSE);
    if (refused && refused->hook)
        error_append(err, SKIP_ADVICE);
    return err->kind == ERROR_CONFLICT && reason_give(REASON_RESOURCE_CONFLICT, err);
}

static bool save_doomed(Uninstall *u, Error *err)
{
    return execute_save_doomed(&u->rollout.plan, err);
}

static bool run_hooks(Uninstall *u, Wave wave, Error *err)
{
    return execute_wave(&u->rollout.plan, wave, NULL, err) || error_append(err, SKIP_ADVICE);
}

static bool run_pre_hooks(Uninstall *u, Error *err)
{
    Ledger *ledger = &u->r->ledger;
    if (!(u->rollout.plan.desired.waves & WAVE_BIT(WAVE_PRE_HOOKS)))
        return true;
    if (!run_hooks(u, WAVE_PRE_HOOKS, err))
        return false;
    record_set_status(u->record, "uninstalling", "Deletion in progress");
    return records_save(ledger, u->record, history_latest(ledger->history), err);
}

static bool delete_custom_resources(Uninstall *u, Error *err)
{
    return execute_wave(&u->rollout.plan, WAVE_DELETE_CUSTOM, NULL, err);
}

static bool retire_crds(Uninstall *u, Error *err)
{
    Retirement retirement = retirement_of(u);
    return crds_retire_owned(u->r, &retirement, &u->rollout.plan, err);
}

static bool delete_other_objects(Uninstall *u, Error *err)
{
    Plan *plan = &u->rollout.plan;
    return execute_wave(plan, WAVE_DELETE, NULL, err) &&
           (!u->r->spec->wait || execute_await_gone(plan, err));
}

static bool run_post_hooks(Uninstall *u, Error *err)
{
    bool can_run = u->rollout.plan.desired.hooks.count > 0;
    if (can_run && !check_hooks_can_run(u, &can_run, err))
        return false;
    return !can_run || run_hooks(u, WAVE_POST_HOOKS, err);
}

static bool delete_bundles(Uninstall *u, Error *err)
{
    bool are_needed = u->departure.kind == DEPARTURE_ORPHAN_WITH_ALL;
    return !u->r->ledger.records.count || are_needed ||
           bundle_store_sweep(&u->r->target, &(History){0}, 0, err);
}

static bool delete_record(size_t index, void *argument, Error *err)
{
    Reconcile *r = argument;
    return record_delete(&r->target, &r->ledger.records.items[index], err);
}

/* The latest goes last, since it says whose the release is. */
static bool delete_records(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    size_t count = r->ledger.records.count;
    return !count || (task_each(count - 1, target_width(&r->target), delete_record, r, err) &&
                      delete_record(count - 1, r, err));
}

static bool leave_records(Uninstall *u, Error *err)
{
    return departure_leave_records(&u->r->target, &u->r->ledger, &u->departure, err);
}

typedef bool UninstallTask(Uninstall *u, Error *err);

static UninstallTask *const finding[] = {find_release, NULL};
static UninstallTask *const planning_uninstall[] = {
    begin,           await_dependents, load_objects, load_hooks,
    load_disposable, load_crds,        make_changes, NULL,
};
static UninstallTask *const planning_to_leave[] = {begin, load_crds, make_changes, NULL};

static UninstallTask *const uninstalling[] = {
    save_doomed,    run_pre_hooks,  delete_custom_resources, retire_crds, delete_other_objects,
    run_post_hooks, delete_bundles, delete_records,          NULL,
};
static UninstallTask *const orphaning[] = {retire_crds, leave_records, delete_bundles, NULL};
static UninstallTask *const handing_over[] = {retire_crds, leave_records, NULL};

static UninstallTask *const nothing[] = {NULL};
static UninstallTask *const *const writing[] = {
    [DEPARTURE_UNINSTALL] = uninstalling,    [DEPARTURE_ORPHAN] = orphaning,
    [DEPARTURE_ORPHAN_WITH_ALL] = orphaning, [DEPARTURE_HAND_OVER] = handing_over,
    [DEPARTURE_ABANDON] = nothing,
};

static bool holds_finalizer(const Uninstall *u, const Error *failure)
{
    bool may_pass = failure->kind == ERROR_CANCELLED || failure->kind == ERROR_UNAVAILABLE ||
                    failure->kind == ERROR_CONFLICT;
    return may_pass || (u->departure.kind == DEPARTURE_UNINSTALL && !u->departure.loses_access);
}

static void announce(Reconcile *r, const Departure *departure)
{
    AUTO(char) release =
        text_format("Release %s/%s", r->target.release.namespace, r->target.release.name);
    AUTO(char) successor =
        departure->successor ? rights_describe_release(&r->home, departure->successor) : NULL;
    AUTO(char) retained = retained_describe(&r->reporter.status.retained);
    if (departure->kind == DEPARTURE_UNINSTALL)
        report_event(&r->reporter, EVENT_NORMAL, "Uninstalled", "%s is uninstalled%s%s", release,
                     *retained ? ". These are retained: " : "", retained);
    else if (successor)
        report_event(&r->reporter, EVENT_NORMAL, "HandedOver", "%s is left to %s", release,
                     successor);
    else
        report_event(&r->reporter, EVENT_NORMAL, "Orphaned", "%s is left to Helm%s%s", release,
                     departure->cause ? ", since " : "", text_or_empty(departure->cause));
}

static bool run_tasks(Uninstall *u, UninstallTask *const *tasks, Error *err)
{
    for (UninstallTask *const *task = tasks; *task; task++) {
        if ((*task)(u, err))
            continue;
        if (err->reason == REASON_DEPENDENCY_NOT_READY)
            return false;
        if (holds_finalizer(u, err))
            return error_wrap(err, "uninstalling");
        report_event(&u->r->reporter, EVENT_WARNING, "LeftBehind", "%s", err->message);
        error_clear(err);
    }
    return true;
}

static bool go_without_cluster(Uninstall *u, Error *err)
{
    if (departure_abandon(&u->departure, &u->r->reporter.status, err)) {
        error_clear(err);
        return true;
    }
    if (err->reason == REASON_CLUSTER_UNREACHABLE)
        error_append(err, ". To delete the ChartRelease and leave the release there, set "
                          "spec.deletionPolicy: Orphan");
    return error_wrap(err, "uninstalling");
}

bool uninstall_plan(Uninstall *u, Error *err)
{
    if (!departure_observe(u->r, &u->departure, err))
        return false;
    if (!abroad_connect(u->r, NULL, err))
        return go_without_cluster(u, err);
    if (!run_tasks(u, finding, err))
        return false;
    departure_heed_history(&u->departure, &u->r->ledger);
    bool uninstalls = u->departure.kind == DEPARTURE_UNINSTALL;
    return run_tasks(u, uninstalls ? planning_uninstall : planning_to_leave, err);
}

bool uninstall_run(Reconcile *r, Error *err)
{
    SCOPED(Uninstall) u = {.r = r};
    snapshot_series_begin(&r->snapshots, json_text(r->home.resource, "metadata", "uid"), NULL);
    if (!uninstall_plan(&u, err) || !run_tasks(&u, writing[u.departure.kind], err))
        return false;
    if (u.departure.kind == DEPARTURE_UNINSTALL)
        retained_refresh(&r->reporter.status.retained, &r->target);
    retained_note(&r->reporter.status.retained, &r->reporter.secrets, &u.rollout.plan);
    announce(r, &u.departure);
    return finalizer_remove(&r->reporter, err);
}
