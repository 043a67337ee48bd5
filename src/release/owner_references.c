#include "keelson/release/owner_references.h"

#include "dependents.h"
#include "keelson/kube/write.h"
#include "keelson/loop/task.h"

enum {
    WIDTH = 4
};

typedef struct {
    char *path;
    Json *patch;
} Edit;

typedef struct {
    const Release *release;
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

/* A write at any other version would prune the fields that it lacks. NULL if it is not known. */
static char *api_version_to_write(Move *move, const KubeResource *kind)
{
    AUTO(char) name = kube_resource_name(kind);
    if (!text_list_has(&move->crds, name))
        return text_copy(kind->api_version);
    if (!json_at(move->storage_versions, name)) {
        AUTO(char) path =
            kube_path("apiextensions.k8s.io/v1", "customresourcedefinitions", NULL, name);
        AUTO(Json) crd = kube_get(move->release->kube, path, 0, NULL);
        JSON_EACH (version, json_at(crd, "spec", "versions"))
            if (json_is_true(version, "storage"))
                json_set_text(move->storage_versions, name, json_text(version, "name"));
    }
    AUTO(char) group = api_group_of(kind->api_version);
    const char *storage = json_text(move->storage_versions, name);
    return *storage ? text_format("%s/%s", group, storage) : NULL;
}

static void see(const KubeResource *kind, const Json *object, void *argument)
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
    AUTO(char) api_version = json_first(patch) ? api_version_to_write(move, kind) : NULL;
    if (!api_version)
        return;
    Edit edit = {.path = kube_path(api_version, kind->plural, json_text(metadata, "namespace"),
                                   json_text(metadata, "name")),
                 .patch = TAKE(patch)};
    VECTOR_PUSH(&move->edits, edit);
}

static bool edit_one(size_t index, void *argument, Error *err)
{
    Move *move = argument;
    const Edit *edit = &move->edits.items[index];
    SCOPED(Error) failure = {0};
    if (kube_succeeded(kube_json_patch(move->release->kube, edit->path, edit->patch, &failure)) ||
        failure.kind == ERROR_NOT_FOUND)
        return true;
    if (failure.kind == ERROR_CANCELLED || (failure.kind == ERROR_UNAVAILABLE && !failure.cause))
        return error_move(err, &failure);
    move->failures++;
    error_move(&move->failure, &failure);
    return true;
}

bool owner_references_move(const Release *release, const Json *crd, const char *version, Error *err)
{
    SCOPED(Move) move = {
        .release = release, .crd = crd, .version = version, .storage_versions = json_object()};
    release->host->list_crds(release->argument, &move.crds);
    DependentsScope scope = {.crds = &move.crds,
                             .namespaces = &(TextList){0},
                             .cluster_wide = true,
                             .see = see,
                             .argument = &move};
    SCOPED(OwnerGraph) graph = {0};
    AUTO(char) unknown = NULL;
    if (!dependents_find(release, &scope, &graph, &unknown, err) ||
        !task_each(move.edits.count, WIDTH, edit_one, &move, err))
        return error_wrap(err, "moving owner references to %s", version);
    if (move.failures)
        release_event(release, EVENT_WARNING, "OwnerReferencesNotMoved",
                      "%zu object%s of an owner of CRD %s cannot be pointed at %s: %s",
                      move.failures, PLURAL(move.failures), json_text(crd, "metadata", "name"),
                      version, move.failure.message);
    return true;
}
