#include "revision/earlier.h"

#include "keelson/release/apply.h"
#include "keelson/release/hooks.h"
#include "pass/records.h"
#include "revision/takeover.h"

/* An object that has moved to a hook or to crds/ is still the release's. */
bool earlier_select_leaving(Reconcile *r, Revision *revision, Manifest *objects, Manifest *custom,
                            Error *err)
{
    const Json *hooks = json_at(revision->record->content, "hooks");
    if (!objects->count)
        return true;
    SCOPED(TextSet) kept = {0};
    text_set_add_all(&kept, &revision->entry.crds_folder);
    manifest_list_refs(&revision->crds_folder, &r->target, &kept);
    manifest_list_refs(&revision->manifest, &r->target, &kept);
    if (!removal_select(&r->target, objects, &kept, NULL, err))
        return false;
    if (objects->count && json_first(hooks) && !hooks_list_refs(&r->target, hooks, &kept, err))
        return false;
    return removal_select(&r->target, objects, &kept, custom, err);
}

static bool is_takeover(const Reconcile *r)
{
    VECTOR_EACH (entry, &r->reporter.status.history)
        if (!entry_is_own(entry))
            return true;
    return !r->reporter.status.history.count && r->ledger.records.count;
}

/* A failed revision after the deployed one may have written its fields too. */
static void note_legacies(const Release *release, Manifest *earlier, Manifest *manifest)
{
    VECTOR_EACH (old, earlier) {
        if (!old->from_predecessor || !object_locate(old, release, true, NULL))
            continue;
        VECTOR_EACH (object, manifest) {
            if (!text_equal(object->ref, old->ref))
                continue;
            if (!object->legacy)
                object->legacy = json_object();
            json_merge(object->legacy, old->body);
        }
    }
}

bool earlier_prepare_objects(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Manifest) earlier = {0};
    bool may_recreate = json_first(r->spec->recreate) != NULL;
    VECTOR_EACH (object, &revision->manifest)
        object_locate(object, &r->target, true, NULL);
    apply_note_autoscalers(&revision->manifest);
    recreation_clear(&r->recreation);
    if (!may_recreate && !is_takeover(r))
        return true;

    if (!records_collect_objects(&r->ledger, revision->entry.revision, &earlier, err) ||
        !takeover_collect_objects(&r->target, &r->ledger, &earlier, err))
        return false;
    note_legacies(&r->target, &earlier, &revision->manifest);
    if (!may_recreate)
        return true;
    if (!earlier_select_leaving(r, revision, &earlier, NULL, err))
        return false;
    r->recreation.leaving = TAKE(earlier);
    return recreation_read_targets(&r->target, r->spec->recreate, &revision->manifest, err);
}
