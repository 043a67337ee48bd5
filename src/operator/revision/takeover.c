#include "takeover.h"

#include "extract.h"
#include "keelson/base/base64.h"
#include "keelson/cluster/locate.h"
#include "keelson/crd/ownership_labels.h"
#include "keelson/object/field_managers.h"
#include "keelson/renderer/documents.h"
#include "pass/records.h"
#include "pass/report.h"
#include "pass/rights.h"
#include "pass/signature.h"

bool takeover_find_other_owner(const Home *home, Ledger *ledger, const char **owner, Error *err)
{
    const RecordHead *latest = record_heads_latest(&ledger->records);
    const Peer *holder = latest ? release_cache_find(&home->shared->releases, latest->owner) : NULL;
    bool holds = holder && !text_equal(latest->owner, home->spec->key) &&
                 spec_shares_release(holder->spec, home->spec) &&
                 peer_may_be_in(holder, ledger->target->cluster->id);
    /* A record's word is not enough to take a release from the one that has deployed it. */
    if (holds && entry_is_own(history_latest(ledger->history)) &&
        !can_control_release(home, latest->owner, &holds, err))
        return false;
    *owner = holds ? latest->owner : NULL;
    return true;
}

bool takeover_check_owner(const Home *home, const Target *target, Ledger *ledger, Error *err)
{
    const char *owner = NULL;
    if (!takeover_find_other_owner(home, ledger, &owner, err))
        return false;
    if (!owner)
        return true;
    error_set(
        err, "the Helm release %s/%s belongs to ChartRelease %s. Give this one another releaseName",
        target->release.namespace, target->release.name, owner);
    return reason_give(REASON_RESOURCE_CONFLICT, err);
}

void predecessor_clear(Predecessor *predecessor)
{
    free(predecessor->chart);
    free(predecessor->version);
    text_list_clear(&predecessor->folder_crds);
    text_list_clear(&predecessor->clients);
}

static bool note_folder_crds(const Target *target, const Json *chart, TextList *names, Error *err)
{
    JSON_EACH (file, json_at(chart, "files")) {
        const char *data = json_text(file, "data");
        SCOPED(Buffer) text = {0};
        SCOPED(Manifest) objects = {0};
        SCOPED(Error) failure = {0};
        if (!text_starts_with(json_text(file, "name"), "crds/") ||
            !base64_decode(&text, data, strlen(data)))
            continue;
        if (!manifest_parse(&objects, buffer_text(&text), target->budget, &failure) &&
            failure.kind != ERROR_INVALID)
            return error_move(err, &failure);
        VECTOR_EACH (object, &objects)
            if (crd_is_one(object->body))
                text_list_add(names, crd_name(object->body));
    }
    return true;
}

/* Helm's SDK names its field manager after the program, which wrote the record and marked the
 * objects. One object that is still there is enough to tell. */
static bool note_clients(const Target *target, const Record *record, TextList *clients, Error *err)
{
    SCOPED(Manifest) objects = {0};
    SCOPED(Error) failure = {0};
    JSON_EACH (entry, json_at(record->metadata, "managedFields"))
        if (!field_manager_is_users_tool(json_text(entry, "manager")))
            text_list_add(clients, json_text(entry, "manager"));
    if (!manifest_parse(&objects, json_text(record->content, "manifest"), target->budget,
                        &failure) &&
        failure.kind != ERROR_INVALID)
        return error_move(err, &failure);
    AUTO(Json) live = NULL;
    for (size_t i = 0; i < objects.count && !live; i++)
        if (object_locate(&objects.items[i], target, true, NULL) &&
            !kube_find(target->kube, objects.items[i].path, KUBE_METADATA, &live, &failure) &&
            failure.kind != ERROR_FORBIDDEN)
            return error_move(err, &failure);
    JSON_EACH (entry, release_owns(&target->release, live)
                          ? json_at(live, "metadata", "managedFields")
                          : NULL)
        if (field_manager_is_helm_client(entry))
            text_list_add(clients, json_text(entry, "manager"));
    return true;
}

bool takeover_observe(const Target *target, Ledger *ledger, Predecessor *predecessor, Error *err)
{
    const RecordHead *head = record_heads_deployed(&ledger->records);
    if (!head)
        head = record_heads_latest(&ledger->records);
    AUTO(Record) record = NULL;
    if (!head || entry_is_own(history_latest(ledger->history)))
        return true;
    if (!record_find(target, head->revision, &record, err))
        return false;
    if (!record)
        return true;
    const Json *chart = json_at(record->content, "chart");
    predecessor->chart = text_copy(json_text(chart, "metadata", "name"));
    predecessor->version = text_copy(json_text(chart, "metadata", "version"));
    return note_folder_crds(target, chart, &predecessor->folder_crds, err) &&
           note_clients(target, record, &predecessor->clients, err);
}

static bool is_client(const Predecessor *predecessor, const char *manager)
{
    VECTOR_EACH (client, &predecessor->clients)
        if (field_managers_are_one_program(*client, manager))
            return true;
    return text_equal(manager, "helm");
}

/* A CRD that has only the managedFields of others than the predecessor's client. */
static Json *without_client(const Predecessor *predecessor, const Json *live, bool *has_client)
{
    Json *rest = json_object();
    JSON_EACH (entry, json_at(live, "metadata", "managedFields")) {
        if (is_client(predecessor, json_text(entry, "manager")))
            *has_client = true;
        else
            json_append(json_ensure_array(json_ensure(rest, "metadata"), "managedFields"),
                        json_copy(entry));
    }
    return rest;
}

const char *takeover_version_of(const Predecessor *predecessor, const CrdClaimant *claimant,
                                const CrdEntry *entry, const Json *live)
{
    CrdOwnership ownership = crd_ownership(live);
    bool same_chart = text_equal(predecessor->chart, claimant->chart);
    bool marked = text_equal(ownership.helm_release, claimant->helm_release) &&
                  text_equal(ownership.helm_namespace, claimant->helm_namespace);
    /* A record does not hold subcharts, so for their crds/ the field manager has to tell. */
    bool has_client = false;
    AUTO(Json) others = without_client(predecessor, live, &has_client);
    bool from_subchart = same_chart && entry->in_subchart && has_client;
    bool from_folder = text_list_has(&predecessor->folder_crds, crd_name(live)) || from_subchart;
    if (marked || (from_folder && !*ownership.helm_release && !*ownership.chart &&
                   !crd_other_manager(others)))
        return same_chart ? predecessor->version : claimant->version;
    return NULL;
}

static bool strip_record(const Target *target, Record *record, Error *err)
{
    Json *hooks = json_at(record->content, "hooks");
    for (Json *hook; (hook = json_find(hooks, "kind", CRD_KIND));)
        json_remove_item(hooks, hook);

    const char *before = json_text(record->content, "manifest");
    SCOPED(Documents) documents = {0};
    if (!strstr(before, CRD_KIND))
        return true;
    if (!renderer_parse(before, target->budget, &documents, err))
        return false;
    SCOPED(Buffer) after = {0};
    VECTOR_EACH (document, &documents) {
        SCOPED(CrdBundle) unwanted = {0};
        crds_extract(document, &unwanted);
        if (document->text)
            manifest_write_document(&after, document);
    }
    json_set_text(record->content, "manifest", buffer_text(&after));
    return true;
}

bool takeover_strip_records(const Target *target, Ledger *ledger, Error *err)
{
    VECTOR_EACH (head, &ledger->records) {
        AUTO(Record) record = NULL;
        bool is_foreign = !text_equal(head->owner, ledger->spec->key) &&
                          !entry_is_own(history_find(ledger->history, head->revision));
        if (is_foreign && !record_find(target, head->revision, &record, err))
            return false;
        if (record &&
            !(strip_record(target, record, err) && records_save(ledger, record, NULL, err)))
            return error_wrap(err, "taking the CRDs out of revision %d", head->revision);
    }
    return true;
}

/* Leaves `*record` NULL unless a takeover is ahead, and the record's objects may be live. */
static bool find_predecessors(const Target *target, Ledger *ledger, const RecordHead *head,
                              Record **record, Error *err)
{
    const RecordHead *deployed = record_heads_deployed(&ledger->records);
    return entry_is_own(history_latest(ledger->history)) ||
           (deployed && head->revision < deployed->revision) ||
           record_find(target, head->revision, record, err);
}

bool takeover_collect_objects(const Target *target, Ledger *ledger, Manifest *objects, Error *err)
{
    VECTOR_EACH (head, &ledger->records) {
        AUTO(Record) record = NULL;
        size_t first = objects->count;
        if (!find_predecessors(target, ledger, head, &record, err))
            return false;
        if (record &&
            !manifest_parse(objects, json_text(record->content, "manifest"), target->budget, err))
            return false;
        for (size_t i = first; i < objects->count; i++)
            objects->items[i].from_predecessor = record_is_helms(record);
    }
    return true;
}

bool takeover_note_history(const Target *target, Ledger *ledger, Error *err)
{
    VECTOR_EACH (head, &ledger->records) {
        AUTO(Record) record = NULL;
        if (!find_predecessors(target, ledger, head, &record, err))
            return false;
        if (record)
            records_note_helms(ledger, record);
    }
    return true;
}

void takeover_announce(Ledger *ledger, Reporter *reporter)
{
    const RecordHead *latest = record_heads_latest(&ledger->records);
    SCOPED(Status) signed_status = {0};
    if (!latest || ledger->history->count)
        return;
    if (signature_read(ledger, latest, &signed_status) == SIGNATURE_UNKNOWN_KEY)
        report_event(reporter, EVENT_WARNING, "TakenOver",
                     "Revision %d is signed with a key that is not in Keelson's namespace, so "
                     "this is a takeover: the chart is rendered anew and its upgrade hooks run. "
                     "Restore the signing key before other releases",
                     latest->revision);
    else
        report_event(reporter, *latest->owner ? EVENT_WARNING : EVENT_NORMAL, "TakenOver",
                     "Revision %d is not signed for this ChartRelease, so this is a takeover: "
                     "the chart is rendered anew and its upgrade hooks run",
                     latest->revision);
}
