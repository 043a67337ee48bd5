#include "deploy/uninstall.h"

#include <limits.h>

#include "crds/leave.h"
#include "crds/retire.h"
#include "deploy/actions.h"
#include "deploy/departure.h"
#include "keelson/release/hooks.h"
#include "keelson/release/removal.h"
#include "pass/dependencies.h"
#include "pass/finalizer.h"
#include "pass/records.h"
#include "pass/recovery.h"
#include "pass/rights.h"
#include "revision/bundle_store.h"
#include "revision/takeover.h"

void uninstall_clear(Uninstall *u)
{
    departure_clear(&u->departure);
    record_free(u->record);
    manifest_clear(&u->custom_resources);
    manifest_clear(&u->other_objects);
}

/* Leaves `r->ledger.records` empty unless the Helm release is this ChartRelease's. */
static bool find_release(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    SCOPED(Error) failure = {0};
    const char *other_owner = NULL;
    bool found = records_list_consistently(&r->ledger, &failure) &&
                 recovery_run(&r->ledger, &r->worker, &failure) &&
                 takeover_find_other_owner(&r->home, &r->ledger, &other_owner, &failure);
    if (!found || other_owner || !r->reporter.status.history.count)
        record_heads_clear(&r->ledger.records);
    /* A release that was refused for want of rights has written nothing. */
    bool never_began = failure.kind == ERROR_FORBIDDEN && !r->reporter.status.history.count &&
                       !finalizer_carries_history(&r->home);
    return found || never_began || error_move(err, &failure);
}

static bool await_dependents(Uninstall *u, Error *err)
{
    return !u->r->reporter.status.history.count ||
           dependents_check(&u->r->home, u->departure.loses_access, err);
}

static bool load_release(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    const HistoryEntry *latest = history_latest(&r->reporter.status.history);
    if (!r->ledger.records.count)
        return true;
    if (!worker_discover(&r->worker, r->target.kube, err) ||
        !records_collect_objects(&r->ledger, INT_MAX, &u->other_objects, err))
        return false;
    if (!removal_select(&r->target, &u->other_objects, NULL, &u->custom_resources, err))
        return false;
    return !entry_is_own(latest) || records_load(&r->ledger, latest, &u->record, err);
}

OnDelete uninstall_crd_policy(const Uninstall *u)
{
    return u->departure.loses_access ? ON_DELETE_KEEP : u->r->spec->crds.on_delete;
}

static bool save_doomed(Uninstall *u, Error *err)
{
    return crds_save_doomed(u->r, uninstall_crd_policy(u), err);
}

static bool run_hooks(Uninstall *u, const char *event, Error *err)
{
    u->without_hooks = u->without_hooks || u->departure.loses_access || !u->record;
    if (!u->without_hooks &&
        !departure_check_namespace(u->r->cluster, u->r->target.namespace, &u->without_hooks, err))
        return false;
    if (u->without_hooks)
        return true;
    AUTO(char) occasion = action_occasion(u->r);
    return hooks_run(&u->r->target, json_at(u->record->content, "hooks"), event, occasion, err) ||
           error_append(err, ". To go on without it, add it to spec.hooks.skip");
}

/* The record's status remembers that these have run: later, what they need is gone. */
static bool run_pre_hooks(Uninstall *u, Error *err)
{
    if (!u->record || text_equal(record_status(u->record), "uninstalling"))
        return true;
    if (!run_hooks(u, "pre-delete", err))
        return false;
    if (u->without_hooks)
        return true;
    record_set_status(u->record, "uninstalling", "Deletion in progress");
    return records_save(&u->r->ledger, u->record, history_latest(&u->r->reporter.status.history),
                        err);
}

static bool remove_objects(const Uninstall *u, const Manifest *objects, bool awaits, Error *err)
{
    SCOPED(RemovalPlan) plan = {.release = &u->r->target,
                                .occasion = OCCASION_UNINSTALL,
                                .best_effort = u->departure.loses_access};
    if (!removal_plan_make(&plan, objects->items, objects->count, err) ||
        !removal_plan_carry_out(&plan, err))
        return false;
    return !awaits || removal_plan_await(&plan, err);
}

static bool delete_custom_resources(Uninstall *u, Error *err)
{
    return remove_objects(u, &u->custom_resources, true, err);
}

/* Before the controller goes, since it converts and finalizes their objects. */
static bool retire_crds(Uninstall *u, Error *err)
{
    return crds_retire_all(u->r, uninstall_crd_policy(u), CRD_LEFT_BY_UNINSTALL, err);
}

static bool delete_other_objects(Uninstall *u, Error *err)
{
    return remove_objects(u, &u->other_objects, false, err);
}

static bool run_post_hooks(Uninstall *u, Error *err)
{
    return run_hooks(u, "post-delete", err);
}

static bool delete_bundles(Uninstall *u, Error *err)
{
    bool are_needed = u->departure.kind == DEPARTURE_ORPHAN_WITH_ALL;
    return !u->r->ledger.records.count || are_needed ||
           bundle_store_sweep(&u->r->target, &(History){0}, 0, err);
}

static bool delete_records(Uninstall *u, Error *err)
{
    VECTOR_EACH (head, &u->r->ledger.records)
        if (!record_delete(&u->r->target, head, err))
            return false;
    return true;
}

static bool leave_crds_to_helm(Uninstall *u, Error *err)
{
    return !u->r->ledger.records.count ||
           crds_leave_to_helm(u->r->cluster, &u->r->target, &u->r->reporter, err);
}

/* A successor may take them as it would a CRD that the chart had dropped. */
static bool disown_crds(Uninstall *u, Error *err)
{
    bool hands_over = u->departure.kind == DEPARTURE_HAND_OVER;
    return crds_retire_all(u->r, ON_DELETE_KEEP,
                           hands_over ? CRD_LEFT_BY_UPGRADE : CRD_LEFT_TO_HELM, err);
}

static bool leave_records(Uninstall *u, Error *err)
{
    return departure_leave_records(&u->r->target, &u->r->ledger, &u->departure, err);
}

typedef bool Step(Uninstall *u, Error *err);

static Step *const uninstalling[] = {
    find_release,   await_dependents,        load_release,   save_doomed,
    run_pre_hooks,  delete_custom_resources, retire_crds,    delete_other_objects,
    run_post_hooks, delete_bundles,          delete_records, NULL,
};
static Step *const orphaning[] = {
    find_release, leave_crds_to_helm, disown_crds, leave_records, delete_bundles, NULL,
};
static Step *const handing_over[] = {find_release, disown_crds, leave_records, NULL};

static Step *const *const steps[] = {
    [DEPARTURE_UNINSTALL] = uninstalling,
    [DEPARTURE_ORPHAN] = orphaning,
    [DEPARTURE_ORPHAN_WITH_ALL] = orphaning,
    [DEPARTURE_HAND_OVER] = handing_over,
};

static bool holds_finalizer(const Uninstall *u, const Error *failure)
{
    bool may_pass = failure->kind == ERROR_CANCELLED || failure->kind == ERROR_UNAVAILABLE ||
                    failure->kind == ERROR_CONFLICT;
    return may_pass || (u->departure.kind == DEPARTURE_UNINSTALL && !u->departure.loses_access);
}

static void announce(Reconcile *r, const Departure *departure)
{
    AUTO(char) release = text_format("Release %s/%s", r->target.namespace, r->target.name);
    AUTO(char) successor =
        departure->successor ? rights_describe_release(&r->home, departure->successor) : NULL;
    if (departure->kind == DEPARTURE_UNINSTALL)
        report_event(&r->reporter, EVENT_NORMAL, "Uninstalled", "%s is uninstalled", release);
    else if (successor)
        report_event(&r->reporter, EVENT_NORMAL, "HandedOver", "%s is left to %s", release,
                     successor);
    else
        report_event(&r->reporter, EVENT_NORMAL, "Orphaned", "%s is left to Helm", release);
}

bool uninstall_observe(Uninstall *u, Error *err)
{
    if (!departure_observe(u->r, &u->departure, err) || !find_release(u, err))
        return false;
    if (u->departure.kind != DEPARTURE_UNINSTALL)
        return true;
    return await_dependents(u, err) && load_release(u, err);
}

bool uninstall_run(Reconcile *r, Error *err)
{
    SCOPED(Uninstall) u = {.r = r};
    if (!departure_observe(r, &u.departure, err))
        return false;
    snapshot_series_begin(&r->snapshots, json_text(r->home.resource, "metadata", "uid"), NULL);
    for (Step *const *step = steps[u.departure.kind]; *step; step++) {
        if ((*step)(&u, err))
            continue;
        if (err->reason == REASON_DEPENDENCY_NOT_READY)
            return false;
        if (holds_finalizer(&u, err))
            return error_wrap(err, "uninstalling");
        report_event(&r->reporter, EVENT_WARNING, "LeftBehind", "%s", err->message);
    }
    announce(r, &u.departure);
    return finalizer_remove(&r->reporter, err);
}
