#include "migrate.h"

#include "keelson/execute/owner_references.h"
#include "pass/report.h"
#include "rewrite.h"
#include "server_lag.h"

/* The server lets requests that use the old definition run on for one second. This much is waited
 * in any case: a proxy may close a watch too. */
#define HANDOVER_TIME SECONDS(2)
#define RETRY_DELAY SECONDS(15)

Json *crds_put_and_await_storage(Guard *guard, const CrdChange *change, const Json *crd, Error *err)
{
    const Json *live = change->live;
    SCOPED(Watches) watches = {0};
    if (!guard_check(guard, change, &watches, err))
        return NULL;
    const char *readable = crd_readable_version(live);
    AUTO(char) objects = readable ? crd_objects_path(live, readable) : NULL;
    Milliseconds timeout = SECONDS(30) + guard->lag;
    SCOPED(Error) failure = {0};
    AUTO(Tripwire) tripwire =
        objects ? tripwire_set(guard->r->target.kube, objects, timeout, &failure) : NULL;
    if (error_may_pass(&failure) && !crd_has_webhook(live)) {
        error_move(err, &failure);
        return NULL;
    }
    AUTO(Json) written = guard_replace(guard, change, &watches, crd, 0, err);
    if (!written)
        return NULL;
    /* No watch closes if an earlier pass made the change, and none opens while a conversion fails.
     */
    bool changed = !json_equal(json_at(written, "metadata", "generation"),
                               json_at(live, "metadata", "generation"));
    Milliseconds earliest = clock_now() + HANDOVER_TIME;
    if (tripwire && changed && !tripwire_await(tripwire, err))
        return NULL;
    return task_sleep(earliest - clock_now(), err) ? TAKE(written) : NULL;
}

static bool is_live(const Json *crd, const Json *live)
{
    return text_equal(crd_definition_digest(crd).text, crd_definition_digest(live).text);
}

/* Has every API server store objects in the version that they move to, and then rewrites them. */
static Json *move_storage(Guard *guard, const CrdChange *change, Error *err)
{
    AUTO(Json) bridge = crd_change_bridge(change);
    if (!change->moves_storage)
        return is_live(bridge, change->live)
                   ? json_copy(change->live)
                   : crds_put_and_await_storage(guard, change, bridge, err);
    AUTO(Json) bridged = crds_put_and_await_storage(guard, change, bridge, err);
    if (!bridged || !crds_await_other_servers(&guard->r->reporter, &guard->r->worker, guard->lag,
                                              crd_name(bridged), err))
        return NULL;
    AUTO(CrdChange) rest = crd_change_make(bridged, change->wanted);
    if (!guard_check_rewrite(guard, rest, err))
        return NULL;
    SCOPED(Migration) migration = {.kube = guard->r->target.kube,
                                   .reporter = &guard->r->reporter,
                                   .crd = change->wanted,
                                   .version = change->moves_to,
                                   .rewrites_all = true};
    return migration_run(&migration, bridged, err);
}

/* Each write at an old version puts it in the object's managedFields again, so it can be taken out
 * for good only when no API server serves it. */
static Json *close_old_versions(Guard *guard, const CrdChange *change, const Json *moved,
                                Error *err)
{
    AUTO(Json) wanted = crd_with_old_versions_closed(change->wanted, moved);
    if (!wanted)
        return json_copy(moved);
    AUTO(CrdChange) closing = crd_change_make(moved, wanted);
    AUTO(Json) closed = is_live(wanted, moved)
                            ? json_copy(moved)
                            : crds_put_and_await_storage(guard, closing, wanted, err);
    if (!closed || !crds_await_other_servers(&guard->r->reporter, &guard->r->worker, guard->lag,
                                             crd_name(closed), err))
        return NULL;
    SCOPED(Migration) migration = {.kube = guard->r->target.kube,
                                   .reporter = &guard->r->reporter,
                                   .crd = change->wanted,
                                   .version = change->moves_to};
    return migration_run(&migration, closed, err);
}

static Json *put_wanted(Guard *guard, const CrdChange *change, const Json *migrated, Error *err)
{
    AUTO(Json) wanted = json_copy(change->wanted);
    json_set(json_at(wanted, "metadata"), "resourceVersion",
             json_copy(json_at(migrated, "metadata", "resourceVersion")));
    /* Somebody may have asked meanwhile that it be kept. */
    if (crd_keep(migrated) == CRD_KEEP_BY_ADMIN)
        json_set_text(json_ensure(wanted, "metadata", "annotations"), HELM_RESOURCE_POLICY, "keep");
    AUTO(CrdChange) rest = crd_change_make(migrated, wanted);
    SCOPED(Watches) watches = {0};
    if (!guard_check(guard, rest, &watches, err))
        return NULL;
    return guard_replace(guard, rest, &watches, wanted, KUBE_METADATA, err);
}

Json *crds_retire_versions(Guard *guard, const CrdChange *change, Error *err)
{
    AUTO(Json) moved = move_storage(guard, change, err);
    if (!moved || !owner_references_move(&guard->r->target, change->wanted, change->moves_to, err))
        return NULL;
    AUTO(Json) closed = close_old_versions(guard, change, moved, err);
    return closed ? put_wanted(guard, change, closed, err) : NULL;
}

static bool await_handover(Reconcile *r, const char *crd, Error *err)
{
    Milliseconds lag = 0;
    return crds_server_lag(&r->home, r->target.cluster, &lag, err) &&
           task_sleep(HANDOVER_TIME, err) &&
           crds_await_other_servers(&r->reporter, &r->worker, lag, crd, err);
}

static bool migrate_if_converted(Reconcile *r, const char *name, Error *err)
{
    AUTO(char) path = crd_path(name);
    AUTO(Json) live = NULL;
    if (!kube_find(r->target.kube, path, 0, &live, err))
        return false;
    if (!crd_is_owned_by(live, r->spec->namespace, r->spec->name) || !crd_awaits_conversion(live))
        return true;

    SCOPED(Error) failure = {0};
    SCOPED(Migration) migration = {.kube = r->target.kube,
                                   .reporter = &r->reporter,
                                   .crd = live,
                                   .version = crd_storage_version(live),
                                   .rewrites_all = true};
    if (await_handover(r, name, &failure) &&
        kube_succeeded(migration_run(&migration, live, &failure)))
        return true;
    if (failure.kind == ERROR_CANCELLED)
        return error_move(err, &failure);
    AUTO(char) hidden = secret_texts_hide(&r->reporter.secrets, failure.message);
    AUTO(char) message = text_printable(hidden, 1000);
    migration_note_progress(&migration, message);
    report_come_back(&r->reporter, RETRY_DELAY);
    return true;
}

bool crds_migrate_converted(Reconcile *r, const TextList *names, Error *err)
{
    if (!names->count) {
        shape_clear(&migration_shape, &r->reporter.status.crds.migration);
        return true;
    }
    /* The release is Ready whatever comes of this, and may as well say so now. */
    if (!report_outcome(&r->reporter, NULL, err) || !reconcile_lock(r, names, err))
        return false;
    shape_clear(&migration_shape, &r->reporter.status.crds.migration);
    VECTOR_EACH (name, names)
        if (!migrate_if_converted(r, *name, err))
            return false;
    reconcile_unlock(r);
    return true;
}
