/* Takes a new revision from its render to its stored record. */
#include "bundle_store.h"
#include "keelson/base/log.h"
#include "keelson/execute/execute.h"
#include "pass/finalizer.h"
#include "pass/records.h"
#include "pass/report.h"
#include "takeover.h"
#include "unused.h"

static bool check_namespace(const Reconcile *r, const char *name, const char *way_out, Error *err)
{
    AUTO(char) path = kube_path("v1", "namespaces", NULL, name);
    SCOPED(Error) failure = {0};
    bool is_created = r->spec->create_namespace && text_equal(name, r->target.release.namespace);
    bool holds_resource = !r->spec->kubeconfig && text_equal(name, r->spec->namespace);
    if (is_created || holds_resource || r->ledger.records.count)
        return true;
    json_free(kube_get(r->target.kube, path, KUBE_METADATA, &failure));
    if (error_may_pass(&failure))
        return error_move(err, &failure) || error_wrap(err, "reading namespace %s", name);
    return failure.kind != ERROR_NOT_FOUND ||
           error_set(err, "namespace %s does not exist. Create it%s", name, way_out);
}

bool revision_key_digests(Ledger *ledger, const Inputs *inputs, Revision *revision, Error *err)
{
    HistoryEntry *entry = &revision->entry;
    if (!inputs->secret_sources || !revision->record ||
        !digests_key_entry(ledger, entry, revision->record, &inputs->digest))
        return true;
    if (!records_save(ledger, revision->record, entry, err))
        return error_wrap(err, "keying the digests of revision %d", entry->revision);
    history_add(ledger->history, entry_copy(entry));
    return true;
}

bool revision_check(Reconcile *r, Revision *revision, Error *err)
{
    const ReleaseName *release = &r->target.release;
    return check_namespace(r, release->namespace, ", or set spec.createNamespace: true", err) &&
           check_namespace(r, release->storage_namespace, " for Helm's records", err) &&
           record_make_fit(revision->record, err);
}

/* What crds/ holds is in no record, so it is created before there is one that a retry would take
 * in place of a new render. */
static bool prepare_cluster(Reconcile *r, Revision *revision, Error *err)
{
    Plan *plan = &revision->rollout.plan;
    if (!execute_unblock_ahead(plan, err) || !execute_wave(plan, WAVE_PREPARE, NULL, err))
        return worker_fail(&r->worker, ledger_failure_reason(&r->ledger), err);
    revision_note_crds_folder(&r->target, revision);
    manifest_clear(&revision->crds_folder);
    return true;
}

static char *describe_doing(const HistoryEntry *entry)
{
    const ChartId *chart = entry_deployed_chart(entry);
    if (entry->operation == OPERATION_ROLLBACK)
        return text_format("Rolling back to revision %d, %s %s", entry->rollback.to, chart->name,
                           chart->version);
    return text_format("%s %s %s",
                       entry->operation == OPERATION_INSTALL ? "Installing" : "Upgrading to",
                       chart->name, chart->version);
}

static bool vouch(Reconcile *r, const HistoryEntry *entry, Error *err)
{
    takeover_announce(&r->ledger, &r->reporter);
    if (!takeover_strip_records(&r->target, &r->ledger, err) ||
        !takeover_note_history(&r->target, &r->ledger, err))
        return false;
    history_add(&r->reporter.status.history, entry_copy(entry));
    status_note_attempt(&r->reporter.status, entry->chart.version);
    status_remove_condition(&r->reporter.status, CONDITION_HEALTHY);
    AUTO(char) doing = describe_doing(entry);
    report_condition(&r->reporter, CONDITION_RELEASED, REASON_PROGRESSING, doing);
    /* Other releases go by the status for CRDs, so one that has any to do with them writes it. */
    return !r->locked.count && finalizer_can_carry_history(&r->reporter)
               ? finalizer_add_with_history(&r->reporter, err)
               : report_progress(&r->reporter, err, "%s", doing);
}

/* An install is only logged, since its end has an event and nothing ran before it. */
static void announce(Reconcile *r, const HistoryEntry *entry)
{
    AUTO(char) chart = TAKE(r->reporter.tried);
    const char *before = r->reporter.status.chart.version;
    if (entry->operation == OPERATION_INSTALL)
        log_info("Installing", "release", r->spec->key, "detail", text_or_empty(chart));
    else if (entry->operation == OPERATION_ROLLBACK)
        report_event(&r->reporter, EVENT_NORMAL, "RollingBack",
                     "Rolling back to revision %d, as revision %d", entry->rollback.to,
                     entry->revision);
    else
        report_event(&r->reporter, EVENT_NORMAL, "Upgrading",
                     "Upgrading to %s %s%s%s, as revision %d", entry->chart.name,
                     entry->chart.version, before ? " from " : "", text_or_empty(before),
                     entry->revision);
}

/* Helm's records are Secrets like any other to a webhook. The next pass finds the way clear. */
static bool fail_to_store(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Error) ignored = {0};
    execute_unblock(&revision->rollout.plan, err, &ignored);
    return reconcile_fail_write(r, err);
}

/* They open while the revision is stored, and not one after another when their kinds are applied.
 */
static void prepare_watches(const Reconcile *r, const Manifest *objects)
{
    VECTOR_EACH (object, objects)
        if (object->path && r->spec->drift != DRIFT_IGNORE)
            shared_watches_prepare(&r->target.cluster->watches, object->path);
}

bool revision_store(Reconcile *r, Revision *revision, Error *err)
{
    HistoryEntry *entry = &revision->entry;
    prepare_watches(r, &revision->manifest);
    if (!prepare_cluster(r, revision, err))
        return false;
    SCOPED(Buffer) bundle = {0};
    crd_bundle_write(&bundle, &revision->bundle);
    if (bundle.length)
        text_replace(&entry->bundle, digest_of(bundle.data, bundle.length).text);
    if (!vouch(r, entry, err))
        return false;

    if (!bundle_store_save(&r->target, entry, &bundle, err) ||
        !records_save(&r->ledger, revision->record, entry, err))
        return fail_to_store(r, revision, err);
    announce(r, entry);
    VECTOR_EACH (warning, &revision->warnings)
        report_event(&r->reporter, EVENT_WARNING, "RenderWarning", "%s", *warning);
    unused_announce(&r->reporter, revision);
    return records_trim(&r->ledger, err);
}
