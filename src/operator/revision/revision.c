#include "revision.h"

#include <time.h>

#include "apis.h"
#include "bundle_store.h"
#include "keelson/cluster/locate.h"
#include "keelson/renderer/documents.h"
#include "pass/records.h"
#include "secret_values.h"

void revision_clear(Revision *revision)
{
    rollout_clear(&revision->rollout);
    entry_clear(&revision->entry);
    record_free(revision->record);
    crd_bundle_clear(&revision->bundle);
    manifest_clear(&revision->manifest);
    manifest_clear(&revision->crds_folder);
    buffer_clear(&revision->archive);
    json_free(revision->config);
    json_free(revision->unmatched_patches);
    text_list_clear(&revision->silent_sources);
    text_list_clear(&revision->warnings);
    json_free(revision->unused);
    *revision = (Revision){0};
}

bool revision_is_new(const Revision *revision)
{
    return revision->record && !revision->record->metadata;
}

bool revision_parse(const Target *target, Revision *revision, Error *err)
{
    if (!revision->parsed)
        revision->parsed =
            manifest_parse(&revision->manifest, json_text(revision->record->content, "manifest"),
                           target->budget, err);
    VECTOR_EACH (object, &revision->manifest)
        object->is_rolled_back = revision->entry.operation == OPERATION_ROLLBACK;
    return revision->parsed;
}

void revision_forget_manifest(Revision *revision)
{
    rollout_forget_objects(&revision->rollout);
    manifest_clear(&revision->manifest);
    revision->parsed = false;
}

void revision_note_crds_folder(const Target *target, Revision *revision)
{
    VECTOR_EACH (object, &revision->crds_folder)
        if (object_locate(object, target, true, NULL))
            text_list_add_once(&revision->entry.crds_folder, object->key);
}

ReleaseObservation revision_observe_records(const Ledger *ledger, const char *request)
{
    const RecordHead *head = record_heads_latest(&ledger->records);
    return (ReleaseObservation){
        .latest = history_latest(ledger->history),
        .policy = {.retries = ledger->spec->retries, .rolls_back = ledger->spec->rolls_back},
        .request = request,
        .now = time(NULL),
        .latest_record = head ? head->revision : 0,
        .has_deployed_record = record_heads_deployed(&ledger->records) != NULL,
        .uninstalled = head && text_starts_with(head->status, "uninstall"),
    };
}

bool revision_observe(Reconcile *r, ReleaseObservation *seen, Revision *revision, Error *err)
{
    if (release_action_renders(release_decide(seen).action))
        return true;

    SCOPED(Revision) stored = {.entry = entry_copy(seen->latest)};
    bool intact = false;
    if (!records_load(&r->ledger, &stored.entry, &stored.record, err) ||
        !bundle_store_load(&r->target, &stored.entry, &stored.bundle, &intact, err))
        return error_wrap(err, "reading the stored revision");
    secret_values_recall(&r->home, &r->target, stored.record, &r->reporter);
    seen->altered = !stored.record || !intact;
    if (!seen->altered &&
        !apis_have_changed(r->target.cluster, &r->target, &r->reporter, &stored.entry,
                           &stored.bundle, &seen->apis_changed, err))
        return false;
    *revision = TAKE(stored);
    return true;
}
