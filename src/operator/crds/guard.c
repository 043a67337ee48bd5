#include "guard.h"

#include "checker.h"
#include "inspect.h"
#include "keelson/kube/write.h"
#include "pass/report.h"
#include "server_lag.h"

#define WATCH_TIME SECONDS(30)

/* One look at the objects, and the snapshot of those that it finds harmed. */
typedef struct {
    Guard *guard;
    CheckRequest request;
    Findings findings;
    bool replaces;
    Snapshot *snapshot; /* begun with the first object */
    bool failed_to_save;
} Look;

static void look_clear(Look *look)
{
    findings_clear(&look->findings);
    snapshot_free(look->snapshot);
}
DEFINE_SCOPED(Look, look_clear)

void watches_clear(Watches *watches)
{
    VECTOR_EACH (watch, watches)
        tripwire_free(watch->tripwire);
    free(watches->items);
}

bool guard_begin(Guard *guard, Reconcile *r, const Revision *revision, const CrdPlan *plan,
                 Error *err)
{
    *guard = (Guard){.r = r, .revision = revision, .approved = &plan->findings};
    SnapshotId id = snapshot_id_new();
    snapshot_series_begin(&r->snapshots, id.text, id.text);
    VECTOR_EACH (step, &plan->steps)
        if (step->change)
            return crds_server_lag(&r->home, r->target.cluster, &guard->lag, err);
    return true;
}

void guard_clear(Guard *guard)
{
    text_set_clear(&guard->saved);
}

static bool save(const Json *object, void *argument, Error *err)
{
    Look *look = argument;
    AUTO(char) identity = text_format("%s %s %s", json_text(object, "apiVersion"),
                                      json_text(object, "metadata", "uid"),
                                      json_text(object, "metadata", "resourceVersion"));
    if (!text_set_add(&look->guard->saved, identity))
        return true;
    SnapshotHeader header = {
        .cause = SNAPSHOT_OF_CRD, .crd = look->request.change->live, .replaces = look->replaces};
    if (!look->snapshot)
        look->snapshot = snapshot_begin(&look->guard->r->target, &header, err);
    look->failed_to_save = !look->snapshot || !snapshot_add(look->snapshot, object, err);
    return !look->failed_to_save;
}

static void look_begin(Look *look, Guard *guard, const CrdChange *change, bool saves)
{
    look->guard = guard;
    look->request = (CheckRequest){.r = guard->r,
                                   .revision = guard->revision,
                                   .change = change,
                                   .findings = &look->findings,
                                   .on_harmed = saves ? save : NULL,
                                   .argument = look};
}

static bool look_finish(Look *look, Error *err)
{
    return !look->snapshot || snapshot_finish(look->snapshot, err);
}

static void warn_of_blind_moment(const Look *look, const Error *failure)
{
    report_event(&look->guard->r->reporter, EVENT_WARNING, "CRDChangeUnchecked",
                 "CRD %s: objects written just before the change were not watched: %s",
                 crd_name(look->request.change->live), failure->message);
}

/* A release has never needed the right to watch. */
static bool open_watch(Look *look, const char *version, const char *listed_at, Watches *watches,
                       Error *err)
{
    SCOPED(Error) failure = {0};
    AUTO(char) path = crd_objects_path(look->request.change->live, version);
    Tripwire *tripwire = tripwire_set_since(look->guard->r->target.kube, path, listed_at,
                                            WATCH_TIME + look->guard->lag, &failure);
    if (tripwire)
        VECTOR_PUSH(watches, (Watch){.version = version, .tripwire = tripwire});
    else if (failure.kind == ERROR_FORBIDDEN)
        warn_of_blind_moment(look, &failure);
    else
        return error_move(err, &failure);
    return true;
}

/* `watches` may be NULL. */
static bool list_versions(Look *look, Watches *watches, Error *err)
{
    const CrdChange *change = look->request.change;
    SCOPED(TextList) seen = {0};
    VECTOR_EACH (inspection, &change->inspections) {
        const char *version = inspection->read_at;
        if ((!inspection->new_schema && !inspection->detail) || text_list_has(&seen, version))
            continue;
        text_list_add(&seen, version);
        SCOPED(Error) failure = {0};
        AUTO(char) listed_at = NULL;
        if (checker_list(&look->request, version, &listed_at, &failure)) {
            if (watches && !open_watch(look, version, listed_at, watches, err))
                return false;
        } else if (look->failed_to_save ||
                   !crds_may_skip_version(&look->guard->r->target, change, version, &failure)) {
            return error_move(err, &failure);
        }
    }
    return look_finish(look, err);
}

static bool list_in_turn(Look *look, Watches *watches, Error *err)
{
    Guard *guard = look->guard;
    while (guard->is_listing)
        if (!wait_queue_wait(&guard->listed, NEVER, err))
            return false;
    guard->is_listing = true;
    bool listed = list_versions(look, watches, err);
    guard->is_listing = false;
    wait_queue_wake(&guard->listed);
    return listed;
}

bool guard_save_harmed(Guard *guard, const CrdChange *change, Error *err)
{
    SCOPED(Look) look = {.replaces = true};
    look_begin(&look, guard, change, true);
    return list_in_turn(&look, NULL, err) ||
           error_wrap(err, "no snapshot of CRD %s could be taken, so it stays as it is",
                      crd_name(change->live));
}

static bool check_again(Guard *guard, const CrdChange *change, bool saves_all, Watches *watches,
                        Error *err)
{
    bool is_approved = findings_name_crd(guard->approved, crd_name(change->live));
    SCOPED(Look) look = {0};
    look_begin(&look, guard, change, is_approved || saves_all);
    if (!list_in_turn(&look, watches, err))
        return error_wrap(err, "checking its objects again");
    VECTOR_EACH (finding, &look.findings) {
        if (is_approved && finding_is_approvable(finding))
            continue;
        AUTO(char) message = finding_message(finding);
        return error_set_kind(err, ERROR_CONFLICT,
                              "its objects have changed since they were checked: %s", message);
    }
    return true;
}

/* An object that cannot be checked is saved all the same, for this is the last copy of it. */
static bool save_if_harmed(Look *look, const char *version, Json *objects, Error *err)
{
    AUTO(Checker) checker = checker_new(&look->request, version);
    SCOPED(Error) failure = {0};
    bool is_checked = true;
    JSON_EACH (object, objects)
        is_checked = is_checked && checker_add(checker, object, &failure);
    if (is_checked && checker_finish(checker, &failure))
        return true;
    if (look->failed_to_save)
        return error_move(err, &failure);
    JSON_EACH (object, objects)
        if (!save(object, look, err))
            return false;
    return true;
}

/* The API server ends the watch once no request uses the old definition any longer. */
static bool drain(Look *look, const Watch *watch, Error *err)
{
    SCOPED(Error) failure = {0};
    AUTO(Json) latest = json_object();
    if (!tripwire_collect(watch->tripwire, latest, &failure))
        warn_of_blind_moment(look, &failure);
    return save_if_harmed(look, watch->version, latest, err);
}

static bool save_last_writes(Guard *guard, const CrdChange *change, const Watches *watches,
                             Error *err)
{
    SCOPED(Look) look = {0};
    look_begin(&look, guard, change, true);
    bool saved = true;
    VECTOR_EACH (watch, watches)
        saved = saved && drain(&look, watch, err);
    if (!saved || !look_finish(&look, err))
        return error_wrap(err, "saving the objects that were written just before it changed");
    AUTO(char) first =
        look.snapshot && look.findings.count ? finding_message(look.findings.items) : NULL;
    if (first)
        report_event(
            &guard->r->reporter, EVENT_WARNING, "CRDChangeRaced",
            "CRD %s changed just after objects were written, which are saved in snapshot %s: %s",
            crd_name(change->live), guard->r->snapshots.id.text, first);
    return true;
}

bool guard_check(Guard *guard, const CrdChange *change, Watches *watches, Error *err)
{
    return check_again(guard, change, false, watches, err);
}

Json *guard_replace(Guard *guard, const CrdChange *change, const Watches *watches, const Json *crd,
                    KubeFlags flags, Error *err)
{
    Kube *kube = guard->r->target.kube;
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) written = kube_replace(kube, path, crd, flags, err);
    /* It may have been written although the answer was lost, and is taken to be unless a read says
     * otherwise. */
    SCOPED(Error) failure = {0};
    AUTO(Json) found =
        written || !watches->count ? NULL : kube_get(kube, path, KUBE_METADATA, &failure);
    const Json *generation = json_at(written ? written : found, "metadata", "generation");
    bool has_changed =
        generation && !json_equal(generation, json_at(change->live, "metadata", "generation"));
    if ((has_changed || failure.kind == ERROR_UNAVAILABLE) &&
        !save_last_writes(guard, change, watches, written ? err : NULL))
        return NULL;
    return TAKE(written);
}

bool guard_check_rewrite(Guard *guard, const CrdChange *change, Error *err)
{
    return check_again(guard, change, true, NULL, err);
}
