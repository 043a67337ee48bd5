#include "keelson/cluster/look.h"

#include "keelson/cluster/locate.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/list.h"
#include "keelson/object/body.h"
#include "keelson/object/field_managers.h"
#include "keelson/object/readiness_rules.h"

bool look_at_managers(const Target *target, const Object *object, const Json *live, Json **entries,
                      Error *err)
{
    AUTO(Json) manifest =
        field_managers_have_client(object, live) ? json_copy(object->legacy) : NULL;
    AUTO(Json) schema = NULL;
    Legacy legacy = {.manifest = manifest, .is_custom = manifest && object->is_custom};
    if (legacy.is_custom && !target_read_schema(target, object, &schema, err))
        return false;
    if (manifest) {
        release_mark(&target->release, manifest);
        body_normalise(manifest);
    }
    legacy.schema = schema;
    *entries = field_managers_settle(live, &legacy);
    return true;
}

/* After a restore from a backup, one entry of managedFields may have both a predecessor's fields
 * and a user's. Only `live` is changed, to show them apart as a takeover would. */
static bool separate_predecessors_fields(const Target *target, const Object *object, Json *live,
                                         Error *err)
{
    Object taken_over = *object;
    taken_over.legacy = object->body;
    Json *entries = NULL;
    if (!look_at_managers(target, &taken_over, live, &entries, err))
        return false;
    if (entries)
        json_set(json_at(live, "metadata"), "managedFields", entries);
    return true;
}

/* A release whose records this one may not list counts as still there. */
static bool check_holder(const Target *target, Ownership *ownership, Error *err)
{
    SCOPED(TextList) parts = {0};
    text_list_split(&parts, ownership->holder, '/');
    if (parts.count != 2)
        return true;
    AUTO(char) path = kube_path("v1", "secrets", parts.items[0], NULL);
    AUTO(char) selector = text_format("owner=helm,name=%s", parts.items[1]);
    kube_path_add(&path, "labelSelector", selector);
    SCOPED(KubeList) records = {.kube = target->kube, .path = path, .flags = KUBE_METADATA};
    ownership->holder_is_gone = !kube_list_next(&records) && !records.failure.message;
    return kube_lacks_right(&records.failure) || records.failure.kind == ERROR_INVALID ||
           kube_list_finish(&records, err);
}

static bool ask_history(const Target *target, const Question *question, Ownership *ownership,
                        Error *err)
{
    const ObjectRef *ref = &question->object->ref;
    const Hook *hook = question->hook;
    bool is_item = hook && hook_entry_is_list(hook->entry) && !ownership->is_hook;
    if (!ownership->is_hook && !is_item)
        return true;
    AUTO(char) kind = text_copy(is_item ? json_text(hook->entry, "kind") : ref->kind);
    AUTO(char) name = text_copy(is_item ? json_text(hook->entry, "name") : ref->name);
    return target->host->had_hook(target->argument, kind, name, &ownership->was_hook, err);
}

static bool complete_ownership(const Target *target, const Question *question, Ownership *ownership,
                               Error *err)
{
    AUTO(char) key = text_copy(question->object->key);
    bool is_deployable = !question->hook && !object_is_crd(question->object->body);
    if (is_deployable && ownership_needs_deployed(ownership) &&
        !target->host->has_deployed(target->argument, key, &ownership->is_deployed, err))
        return false;
    if (ownership_needs_hooks(ownership) && !ask_history(target, question, ownership, err))
        return false;
    return !question->object->is_custom || !ownership_needs_holder(ownership) ||
           check_holder(target, ownership, err);
}

/* One that is being deleted counts only if it has already run to a good end. */
static bool hook_can_go_on(const Json *live)
{
    SCOPED(Buffer) cause = {0};
    Readiness readiness = readiness_of_hook(live, &cause);
    if (json_at(live, "metadata", "deletionTimestamp"))
        return readiness_runs_to_end(live) && readiness == READINESS_READY;
    return readiness != READINESS_FAILED;
}

static void note(Sighting *sighting, const Object *object, const Json *live, Ownership *ownership)
{
    const Json *metadata = json_at(live, "metadata");
    const Json *run = json_at(metadata, "annotations", ANNOTATION_HOOK_RUN);
    const Json *created = json_at(metadata, "annotations", ANNOTATION_HOOK_CREATED);
    text_replace(&sighting->hook_created, created ? json_as_text(created) : NULL);
    sighting->is_outdated = false;
    error_clear(&sighting->failure);
    json_free(sighting->identity);
    sighting->identity =
        json_build("{'metadata': {'uid': %s, 'resourceVersion': %s, 'generation': %j}}",
                   json_text(metadata, "uid"), json_text(metadata, "resourceVersion"),
                   json_at(metadata, "generation"));
    object_facts_clear(&sighting->facts);
    sighting->facts = object_facts_read(object, live);
    ownership_clear(&sighting->ownership);
    sighting->ownership = TAKE(*ownership);
    text_replace(&sighting->hook_run, run && hook_can_go_on(live) ? json_as_text(run) : NULL);
}

/* The served versions may have changed since it was located. */
static bool read_live(const Target *target, Object *object, KubeFlags flags, Json **live,
                      Error *err)
{
    SCOPED(Error) failure = {0};
    if (!object_locate(object, target, true, &failure))
        return failure.kind != ERROR_UNAVAILABLE || error_move(err, &failure);
    return !object->path || kube_find(target->kube, object->path, flags, live, err);
}

bool look_at_object(const Target *target, const Question *question, bool whole, Observed *observed,
                    Json **live, Error *err)
{
    Object *object = question->object;
    bool is_inherited =
        object->from_predecessor && (object->is_custom || object_has_keys(&object->ref));
    bool needs_body = whole || object_facts_need_body(object);
    AUTO(Json) found = NULL;
    if (!read_live(target, object, needs_body ? 0 : KUBE_METADATA, &found, err))
        return false;
    if (found && is_inherited && !separate_predecessors_fields(target, object, found, err))
        return false;
    SCOPED(Ownership) ownership = ownership_read(&target->release, object, found);
    if (found && !complete_ownership(target, question, &ownership, err))
        return false;
    note(observed_note(observed, object->key), object, found, &ownership);
    *live = TAKE(found);
    return true;
}
