#include "keelson/execute/owner_references.h"

#include "keelson/cluster/owned.h"
#include "keelson/crd/definition.h"
#include "keelson/kube/write.h"

typedef struct {
    char *path;
    Json *patch;
} Edit;

typedef struct {
    const Target *target;
    const Json *crd;
    const char *version;
    TextList crds;
    Json *storage_versions; /* by CRD name */
    VECTOR(Edit) edits;
    size_t failures;
    Error failure; /* the last */
} Move;

static void move_clear(Move *move)
{
    text_list_clear(&move->crds);
    json_free(move->storage_versions);
    VECTOR_EACH (edit, &move->edits) {
        free(edit->path);
        json_free(edit->patch);
    }
    free(move->edits.items);
    error_clear(&move->failure);
}
DEFINE_SCOPED(Move, move_clear)

static bool is_going(const Json *crd, const Json *reference)
{
    const char *api_version = json_text(reference, "apiVersion");
    AUTO(char) group = api_group_of(api_version);
    if (!*group || !json_text_is(crd, group, "spec", "group") ||
        !json_text_is(crd, json_text(reference, "kind"), "spec", "names", "kind"))
        return false;
    const Json *versions = json_at(crd, "spec", "versions");
    return !json_is_true(json_find(versions, "name", api_version + strlen(group) + 1), "served");
}

/* A write at any other version would prune the fields that it lacks. `*api_version` stays NULL if
 * the CRD has gone. */
static bool find_version_to_write(Move *move, const KubeResource *kind, char **api_version,
                                  Error *err)
{
    AUTO(char) name = kube_resource_name(kind);
    if (!text_list_has(&move->crds, name)) {
        *api_version = text_copy(kind->api_version);
        return true;
    }
    AUTO(char) path = crd_path(name);
    AUTO(Json) crd = NULL;
    if (!json_at(move->storage_versions, name) &&
        !kube_find(move->target->cluster->kube, path, 0, &crd, err))
        return false;
    if (crd)
        json_set_text(move->storage_versions, name, crd_storage_version(crd));
    AUTO(char) group = api_group_of(kind->api_version);
    const char *storage = json_text(move->storage_versions, name);
    *api_version = *storage ? text_format("%s/%s", group, storage) : NULL;
    return true;
}

static bool visit(const KubeResource *kind, const Json *object, void *argument, Error *err)
{
    Move *move = argument;
    const Json *metadata = json_at(object, "metadata");
    AUTO(char) moved = text_format("%s/%s", json_text(move->crd, "spec", "group"), move->version);
    AUTO(Json) patch = json_array();
    int index = 0;
    JSON_EACH (reference, json_at(metadata, "ownerReferences")) {
        AUTO(char) place = text_format("/metadata/ownerReferences/%d", index++);
        AUTO(char) member = text_format("%s/apiVersion", place);
        if (!is_going(move->crd, reference))
            continue;
        json_append(patch, json_build("{'op': 'test', 'path': %s, 'value': %j}", place, reference));
        json_append(patch, json_build("{'op': 'replace', 'path': %s, 'value': %s}", member, moved));
    }
    AUTO(char) api_version = NULL;
    if (json_first(patch) && !find_version_to_write(move, kind, &api_version, err))
        return false;
    if (!api_version)
        return true;
    Edit edit = {.path = kube_path(api_version, kind->plural, json_text(metadata, "namespace"),
                                   json_text(metadata, "name")),
                 .patch = TAKE(patch)};
    VECTOR_PUSH(&move->edits, edit);
    return true;
}

static bool edit_one(size_t index, void *argument, Error *err)
{
    Move *move = argument;
    const Edit *edit = &move->edits.items[index];
    SCOPED(Error) failure = {0};
    if (kube_succeeded(kube_json_patch(move->target->kube, edit->path, edit->patch, &failure)) ||
        failure.kind == ERROR_NOT_FOUND)
        return true;
    if (failure.kind == ERROR_CANCELLED || (failure.kind == ERROR_UNAVAILABLE && !failure.cause))
        return error_move(err, &failure);
    move->failures++;
    error_move(&move->failure, &failure);
    return true;
}

bool owner_references_move(const Target *target, const Json *crd, const char *version, Error *err)
{
    SCOPED(Move) move = {
        .target = target, .crd = crd, .version = version, .storage_versions = json_object()};
    crd_index_names(&target->cluster->crds, NULL, &move.crds);
    OwnedScope scope = {.crds = &move.crds,
                        .namespaces = &(TextList){0},
                        .cluster_wide = true,
                        .visit = visit,
                        .argument = &move};
    if (!owned_walk(target, &scope, err) ||
        !task_each(move.edits.count, target_width(target), edit_one, &move, err))
        return error_wrap(err, "moving owner references to %s", version);
    if (move.failures)
        target_event(target, EVENT_WARNING, "OwnerReferencesNotMoved",
                     "%zu object%s of an owner of CRD %s cannot be pointed at %s: %s",
                     move.failures, PLURAL(move.failures), json_text(crd, "metadata", "name"),
                     version, move.failure.message);
    return true;
}
