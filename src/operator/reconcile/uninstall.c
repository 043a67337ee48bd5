#include "reconcile/uninstall.h"

#include <limits.h>

#include "crds/retire.h"
#include "keelson/release/hooks.h"
#include "keelson/release/removal.h"
#include "reconcile/dependencies.h"
#include "reconcile/finalizer.h"
#include "reconcile/history.h"
#include "reconcile/release_phase.h"
#include "reconcile/status.h"
#include "reconcile/takeover.h"

typedef struct {
    Reconcile *r;
    /* Its namespace is going or its service account has gone: nothing may hold the finalizer. */
    bool stranded;
    bool without_hooks;
    Record *record; /* the latest that can be trusted */
    Manifest objects;
    TextList crds;
} Uninstall;

static void uninstall_clear(Uninstall *u)
{
    record_free(u->record);
    manifest_clear(&u->objects);
    text_list_clear(&u->crds);
}
DEFINE_SCOPED(Uninstall, uninstall_clear)

static bool is_gone_or_going(Reconcile *r, const char *plural, const char *namespace,
                             const char *name, bool *going, Error *err)
{
    AUTO(char) path = kube_path("v1", plural, namespace, name);
    AUTO(Json) object = NULL;
    if (!kube_find(r->shared->kube, path, KUBE_METADATA, &object, err))
        return false;
    *going = *going || !object || json_at(object, "metadata", "deletionTimestamp");
    return true;
}

static bool assess(Uninstall *u, Error *err)
{
    const Spec *spec = u->r->spec;
    if (!is_gone_or_going(u->r, "namespaces", NULL, spec->namespace, &u->stranded, err) ||
        (kube_is_impersonating(u->r->kube) &&
         !is_gone_or_going(u->r, "serviceaccounts", spec->namespace, spec_account(spec),
                           &u->stranded, err)))
        return false;
    u->without_hooks = u->stranded;
    return is_gone_or_going(u->r, "namespaces", NULL, spec->target_namespace, &u->without_hooks,
                            err);
}

static bool load_release(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    if (!history_latest(r))
        return true;
    if (!reconcile_discover(r, err) || !history_list_records(r, err))
        return false;
    const char *other_owner = NULL;
    if (!takeover_find_other_owner(r, &other_owner, err))
        return false;
    if (other_owner) {
        record_heads_clear(&r->records);
        return true;
    }
    crd_index_names(&r->shared->crds, NULL, &u->crds);
    return r->spec->orphans || (history_collect_objects(r, INT_MAX, &u->objects, err) &&
                                (!entry_is_own(history_latest(r)) ||
                                 history_load_record(r, history_latest(r), &u->record, err)));
}

static bool run_hooks(Uninstall *u, const char *event, Error *err)
{
    if (!u->record || u->without_hooks)
        return true;
    AUTO(char) occasion = release_occasion(u->r, history_latest(u->r));
    return hooks_run(&u->r->release, json_at(u->record->content, "hooks"), event, occasion, err) ||
           error_set_kind(err, err->kind, "%s. To go on without it, add it to spec.hooks.skip",
                          err->message);
}

/* The record's status remembers that these have run: later, what they need is gone. */
static bool run_pre_hooks(Uninstall *u, Error *err)
{
    if (!u->record || text_equal(record_status(u->record), "uninstalling") || u->without_hooks)
        return true;
    if (!run_hooks(u, "pre-delete", err))
        return false;
    record_set_status(u->record, "uninstalling", "Deletion in progress");
    return history_save_record(u->r, u->record, err);
}

static bool delete_custom_resources(Uninstall *u, Error *err)
{
    return removal_delete_custom(&(Removal){&u->r->release, &u->crds, u->stranded}, &u->objects,
                                 NULL, err);
}

/* Before the controller goes, since it converts and finalizes their objects. */
static bool retire_crds(Uninstall *u, Error *err)
{
    bool keeps = u->stranded || u->r->spec->orphans;
    return crds_retire_all(u->r, keeps ? ON_DELETE_KEEP : u->r->spec->crds.on_delete, err);
}

static bool delete_other_objects(Uninstall *u, Error *err)
{
    return removal_delete_rest(&(Removal){&u->r->release, &u->crds, u->stranded}, &u->objects, NULL,
                               err);
}

static bool run_post_hooks(Uninstall *u, Error *err)
{
    return is_gone_or_going(u->r, "namespaces", NULL, u->r->release.namespace, &u->without_hooks,
                            err) &&
           run_hooks(u, "post-delete", err);
}

/* Helm refuses to upgrade a release that is pending. */
static bool hand_record_to_helm(Reconcile *r, const RecordHead *head, Error *err)
{
    if (!text_starts_with(head->status, "pending"))
        return true;
    AUTO(Record) record = record_load(&r->release, head->revision, err);
    if (!record)
        return false;
    record_set_status(record, RECORD_FAILED, "Its ChartRelease was deleted");
    return record_save(&r->release, record, NULL, err);
}

static bool delete_records(Uninstall *u, Error *err)
{
    Reconcile *r = u->r;
    if (!r->records.count)
        return true;
    AUTO(Json) history = json_detach(r->status, "history");
    bool swept = revision_sweep_bundles(r, err);
    json_set(r->status, "history", TAKE(history));
    VECTOR_EACH (head, &r->records)
        if (!swept || !(r->spec->orphans ? hand_record_to_helm(r, head, err)
                                         : record_delete(&r->release, head, err)))
            return false;
    return true;
}

static bool (*const steps[])(Uninstall *, Error *) = {
    load_release,         run_pre_hooks,  delete_custom_resources, retire_crds,
    delete_other_objects, run_post_hooks, delete_records,
};

bool uninstall_run(Reconcile *r, Error *err)
{
    SCOPED(Uninstall) u = {.r = r};
    if (!assess(&u, err) ||
        (history_latest(r) && !r->spec->orphans && !dependents_check(r, u.stranded, err)))
        return false;
    for (size_t i = 0; i < LENGTH(steps); i++) {
        if (steps[i](&u, err))
            continue;
        if (!(u.stranded || r->spec->orphans) || err->kind == ERROR_CANCELLED ||
            err->kind == ERROR_UNAVAILABLE || err->kind == ERROR_CONFLICT)
            return error_wrap(err, "uninstalling");
        reconcile_event(r, EVENT_WARNING, "LeftBehind", "%s", err->message);
    }
    reconcile_event(r, EVENT_NORMAL, r->spec->orphans ? "Orphaned" : "Uninstalled",
                    "Release %s/%s is %s", r->release.namespace, r->release.name,
                    r->spec->orphans ? "left to Helm" : "uninstalled");
    return finalizer_remove(r, err);
}
