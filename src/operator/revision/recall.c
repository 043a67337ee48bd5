#include "recall.h"

#include "keelson/cluster/locate.h"
#include "keelson/crd/definition.h"
#include "keelson/kube/discovery.h"
#include "pass/digests.h"
#include "pass/records.h"

void recall_clear(Recall *recall)
{
    VECTOR_EACH (revision, &recall->revisions) {
        entry_clear(&revision->entry);
        json_free(revision->objects);
        json_free(revision->origins);
    }
    free(recall->revisions.items);
    error_clear(&recall->failure);
}

/* A value that only an undone revision had may still open a volume that was retained. */
static void list_undone(Recall *recall, const HistoryEntry *rollback)
{
    const RecordHeads *heads = &recall->ledger->records;
    for (size_t i = heads->count; i-- > 0 && heads->items[i].revision > rollback->rollback.to;) {
        SCOPED(HistoryEntry) entry = records_find_entry(recall->ledger, heads->items[i].revision);
        if (entry_is_own(&entry) && entry.revision < rollback->revision)
            VECTOR_PUSH(&recall->revisions, (Recalled){.entry = TAKE(entry)});
    }
}

static void list_revisions(Recall *recall)
{
    const History *history = recall->ledger->history;
    if (recall->revisions.count)
        return;
    for (size_t i = history->count; i-- > 0;)
        if (entry_is_own(&history->items[i]))
            VECTOR_PUSH(&recall->revisions, (Recalled){.entry = entry_copy(&history->items[i])});
    if (history->count && history->items[0].operation == OPERATION_ROLLBACK)
        list_undone(recall, &history->items[0]);
}

static bool load(Recall *recall, Recalled *revision, Error *err)
{
    AUTO(Record) record = NULL;
    if (!revision->is_loaded && !records_load(recall->ledger, &revision->entry, &record, err))
        return false;
    revision->is_loaded = true;
    if (!record)
        return true;
    SCOPED(Manifest) manifest = {0};
    if (!records_parse_with_hooks(recall->target, record, &manifest, err))
        return false;
    revision->objects = json_array();
    VECTOR_EACH (object, &manifest)
        json_append(revision->objects, TAKE(object->body));
    const Json *origins = json_at(record->content, RECORD_GENERATED_ORIGINS);
    if (origins && digests_vouch(recall->ledger, revision->entry.generated.origins,
                                 json_digest(origins), record))
        revision->origins = json_copy(origins);
    return true;
}

static const char *namespace_or_own(const Target *target, const char *namespace)
{
    return *namespace ? namespace : target->release.namespace;
}

/* Of an object that is there twice, the later one counts. */
static bool add_recorded(Recall *recall, Recalled *revision, const Json *question, Json *objects,
                         Error *err)
{
    if (!load(recall, revision, err))
        return false;
    const Target *target = recall->target;
    AUTO(char) group = api_group_of(json_text(question, "apiVersion"));
    const Json *found = NULL;
    JSON_EACH (object, revision->objects)
        if (json_text_is(object, json_text(question, "name"), "metadata", "name") &&
            object_is(object, group, json_text(question, "kind")) &&
            text_equal(namespace_or_own(target, json_text(object, "metadata", "namespace")),
                       namespace_or_own(target, json_text(question, "namespace"))))
            found = object;
    if (found)
        json_append(objects, json_copy(found));
    return true;
}

/* Helm marks no hook, so its records have to say whether one was this release's. */
static bool is_source(Recall *recall, const Json *live, bool *is, Error *err)
{
    const ReleaseName *release = &recall->target->release;
    const Json *metadata = json_at(live, "metadata");
    AUTO(char) holder = marks_read_holder(live);
    *is = release_owns(release, live) || release_created(release, live) || crd_is_one(live);
    if (*is || holder || json_at(metadata, "annotations", ANNOTATION_CREATED_FOR))
        return true;
    *is = recall->ledger->spec->take_ownership;
    if (*is || !json_at(metadata, "annotations", HELM_HOOK))
        return true;
    *is = json_text_is(metadata, release->name, "labels", "app.kubernetes.io/instance");
    return *is || records_had_hook(recall->ledger, json_text(live, "kind"),
                                   json_text(metadata, "name"), is, err);
}

static bool add_live(Recall *recall, const Json *question, Json *objects, Error *err)
{
    const Target *target = recall->target;
    SCOPED(KubeResource) resource = {0};
    SCOPED(Error) failure = {0};
    if (!discovery_find(target->kube, json_text(question, "apiVersion"),
                        json_text(question, "kind"), &resource, &failure))
        return failure.kind == ERROR_NOT_FOUND || error_move(err, &failure);
    const char *namespace = namespace_or_own(target, json_text(question, "namespace"));
    AUTO(char) path =
        kube_path(resource.api_version, resource.plural, resource.namespaced ? namespace : NULL,
                  json_text(question, "name"));
    AUTO(Json) live = NULL;
    bool is_usable = false;
    if (!kube_find(target->kube, path, 0, &live, err))
        return false;
    if (live && !is_source(recall, live, &is_usable, err))
        return false;
    if (is_usable)
        json_append(objects, TAKE(live));
    return true;
}

/* A revision that is not deployed may or may not have been applied, so the live object knows
 * better, unless that revision rotated the values. So it does after an upgrade by Helm. */
static bool latest_comes_first(const Recall *recall)
{
    const HistoryEntry *latest = history_latest(recall->ledger->history);
    const RecordHead *head = record_heads_latest(&recall->ledger->records);
    return entry_is_own(latest) && head && head->revision == latest->revision &&
           (entry_is_deployed(latest) || latest->generated.is_rotated);
}

static bool add_objects(Recall *recall, const Json *question, Json *objects, Error *err)
{
    size_t first = latest_comes_first(recall) ? 1 : 0;
    if (first && !add_recorded(recall, recall->revisions.items, question, objects, err))
        return false;
    if (!add_live(recall, question, objects, err))
        return false;
    for (size_t i = first; i < recall->revisions.count; i++)
        if (!add_recorded(recall, &recall->revisions.items[i], question, objects, err))
            return false;
    return true;
}

static bool add_origins(Recall *recall, Json *origins, Error *err)
{
    VECTOR_EACH (revision, &recall->revisions) {
        if (revision->entry.generated.origins && !load(recall, revision, err))
            return false;
        if (revision->origins)
            json_merge(origins, revision->origins);
    }
    return true;
}

static void hide_name(const char *name, Error *failure)
{
    SCOPED(SecretTexts) names = {0};
    secret_texts_add(&names, name);
    AUTO(char) message = TAKE(failure->message);
    failure->message = secret_texts_hide(&names, message);
}

Json *recall_answer(const Json *question, void *argument, Error *err)
{
    Recall *recall = argument;
    AUTO(Json) answer = json_build("{'objects': [], 'origins': {}}");
    SCOPED(Error) failure = {0};
    if (recall->forgets)
        return TAKE(answer);
    list_revisions(recall);
    if (!json_first(question))
        add_origins(recall, json_at(answer, "origins"), &failure);
    else if (*json_text(question, "name"))
        add_objects(recall, question, json_at(answer, "objects"), &failure);
    if (!failure.message)
        return TAKE(answer);
    if (recall->hides_names)
        hide_name(json_text(question, "name"), &failure);
    error_wrap(&failure, "reading the generated values that are to be kept");
    error_copy(&recall->failure, &failure);
    error_move(err, &failure);
    return NULL;
}
