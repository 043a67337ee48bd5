#include "api/spec.h"
#include "keelson/crd/ownership_labels.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/write.h"
#include "keelson/operator/import.h"
#include "keelson/operator/tools.h"
#include "keelson/store/chunked_secret.h"
#include "keelson/store/edits.h"
#include "keelson/store/snapshot.h"

typedef struct {
    Kube *kube;
    const RestoreRequest *request;
    KubeFlags flags;
    Json *crd; /* the live one, of the snapshot being read */
    bool lacks_namespace;
    bool is_reduced;
    size_t failures;
} Restore;

static void restore_clear(Restore *restore)
{
    json_free(restore->crd);
}
DEFINE_SCOPED(Restore, restore_clear)

Json *restore_list(Kube *kube, const char *namespace, const char *name, Error *err)
{
    AUTO(Json) parts = snapshot_list_parts(kube, namespace, name, err);
    if (!parts)
        return NULL;
    SCOPED(TextList) order = {0};
    AUTO(Json) by_order = json_object();
    JSON_EACH (part, parts) {
        const Json *metadata = json_at(part, "metadata");
        if (!chunked_secret_is_last(part))
            continue;
        AUTO(char) chunks = chunked_secret_name_of(part);
        AUTO(char) key =
            text_format("%s %s", json_text(metadata, "labels", LABEL_SNAPSHOT), chunks);
        text_list_add(&order, key);
        json_set(by_order, key,
                 json_build("{'id': %s, 'crd': %s, 'secrets': %s, 'reduced': %b}",
                            json_text(metadata, "labels", LABEL_SNAPSHOT),
                            json_text(metadata, "annotations", ANNOTATION_SNAPSHOT_CRD), chunks,
                            snapshot_is_reduced(part)));
    }
    text_list_sort(&order);
    Json *snapshots = json_array();
    VECTOR_EACH (key, &order)
        json_append(snapshots, json_detach(by_order, *key));
    return snapshots;
}

static bool await_kind(Kube *kube, const char *crd, Error *err)
{
    SCOPED(KubeResource) resource = {0};
    for (Milliseconds deadline = clock_now() + SECONDS(30);
         !discovery_find_crd(kube, crd, &resource, err);)
        if (clock_now() > deadline || !task_sleep(100, err) || !discovery_refresh(kube, err))
            return false;
    return true;
}

/* It comes back as a kept CRD, which a release of the same chart takes up again. */
static bool create_crd(Restore *restore, const Json *saved, Error *err)
{
    SCOPED(KubeResource) resource = {0};
    /* Snapshots can be forged, and must not be a way to have an admin create built-in objects. */
    if (discovery_find_crd(restore->kube, crd_name(saved), &resource, NULL))
        return error_set(err, "%s is served, but not by a CRD", crd_name(saved));
    if (!json_at(saved, "spec"))
        return error_set(err,
                         "CRD %s is gone, and the release had no right to save it. Install it, and "
                         "run this again",
                         crd_name(saved));
    AUTO(Json) crd = json_build(
        "{'apiVersion': %s, 'kind': %s, 'metadata': {'name': %s, 'labels': %j, 'annotations': %j}}",
        CRD_API_VERSION, CRD_KIND, crd_name(saved), json_at(saved, "metadata", "labels"),
        json_at(saved, "metadata", "annotations"));
    json_set(crd, "spec", json_copy(json_at(saved, "spec")));
    crd_remove_owner(crd);
    AUTO(char) collection = crd_path(NULL);
    AUTO(char) title = object_title(crd);
    restore->crd = kube_create(restore->kube, collection, crd, restore->flags & KUBE_DRY_RUN, err);
    if (!restore->crd)
        return false;
    restore->request->report(title, "created", NULL);
    return restore->request->dry_run || await_kind(restore->kube, crd_name(crd), err);
}

static bool find_crd(Restore *restore, const Json *saved, Error *err)
{
    if (!crd_is_one(saved) || !*crd_name(saved))
        return error_set(err, "it does not begin with a CRD");
    AUTO(char) path = crd_path(crd_name(saved));
    if (!kube_find(restore->kube, path, 0, &restore->crd, err))
        return false;
    if (json_at(restore->crd, "metadata", "deletionTimestamp"))
        return error_set(err, "CRD %s is being deleted; try again when it is gone",
                         crd_name(saved));
    return restore->crd || create_crd(restore, saved, err);
}

/* `*live` stays NULL if the object, or its whole kind, is gone. */
static bool find_owner(Kube *kube, const Json *owner, const char *namespace, Json **live,
                       Error *err)
{
    SCOPED(KubeResource) resource = {0};
    SCOPED(Error) failure = {0};
    if (!discovery_find_any_version(kube, json_text(owner, "apiVersion"), json_text(owner, "kind"),
                                    &resource, &failure))
        return failure.kind == ERROR_NOT_FOUND || error_move(err, &failure);
    AUTO(char) path = kube_path(resource.api_version, resource.plural,
                                resource.namespaced ? namespace : NULL, json_text(owner, "name"));
    return kube_find(kube, path, KUBE_METADATA, live, err);
}

/* The garbage collector would delete an object whose owner has gone, if it has not yet. */
static bool drop_absent_owners(Kube *kube, Json *metadata, Error *err)
{
    AUTO(Json) owners = json_detach(metadata, "ownerReferences");
    JSON_EACH (owner, owners) {
        AUTO(Json) live = NULL;
        if (!find_owner(kube, owner, json_text(metadata, "namespace"), &live, err))
            return error_wrap(err, "reading its owner, %s %s", json_text(owner, "kind"),
                              json_text(owner, "name"));
        if (json_equal(json_at(live, "metadata", "uid"), json_at(owner, "uid")) &&
            !json_at(live, "metadata", "deletionTimestamp"))
            json_append(json_ensure_array(metadata, "ownerReferences"), json_copy(owner));
    }
    return true;
}

static void strip_identity(Json *object, bool exists)
{
    static const char *const keys[] = {"uid",
                                       "resourceVersion",
                                       "generation",
                                       "creationTimestamp",
                                       "deletionTimestamp",
                                       "deletionGracePeriodSeconds",
                                       "managedFields",
                                       "selfLink"};
    Json *metadata = json_at(object, "metadata");
    for (size_t i = 0; i < LENGTH(keys); i++)
        json_remove(metadata, keys[i]);
    if (exists) {
        json_remove(metadata, "ownerReferences");
        json_remove(metadata, "finalizers");
    }
}

/* Without a webhook every version has the same shape, so another will do if the saved one has gone.
 */
static const char *version_for(const Json *crd, const Json *object, Error *err)
{
    const char *saved = crd_version_name_of(object);
    if (crd_serves(crd, saved))
        return json_text(crd_version(crd, saved), "name");
    if (crd_has_webhook(crd) || !crd_readable_version(crd))
        error_set(err, "%s is no longer served", json_text(object, "apiVersion"));
    return crd_has_webhook(crd) ? NULL : crd_readable_version(crd);
}

static bool put_status(const Restore *restore, const char *path, const char *version,
                       const Json *object, Json **live, Error *err)
{
    const Json *status = json_at(object, "status");
    if (!status || !json_at(crd_version(restore->crd, version), "subresources", "status") ||
        restore->request->dry_run)
        return true;
    AUTO(char) status_path = text_format("%s/status", path);
    json_merge(json_ensure(*live, "status"), status);
    AUTO(Json) before = TAKE(*live);
    *live = kube_replace(restore->kube, status_path, before, restore->flags, err);
    return *live != NULL;
}

/* Of a reduced snapshot, an object that exists gets only the fields that it was kept for. */
static const char *put_edits_back(const Restore *restore, const char *path, const Json *object,
                                  const Json *live, Error *err)
{
    AUTO(Json) merged = edits_put_back(object, live);
    if (json_equal(merged, live))
        return "unchanged";
    Json *written = kube_replace(restore->kube, path, merged, restore->flags, err);
    return kube_succeeded(written) ? "restored" : NULL;
}

/* Saved fields win, and fields that were added since stay. Returns the outcome. */
static const char *put_back(Restore *restore, Json *object, Error *err)
{
    const char *version = version_for(restore->crd, object, err);
    if (!version)
        return NULL;
    AUTO(char) api_version = crd_api_version(restore->crd, version);
    const char *plural = json_text(restore->crd, "spec", "names", "plural");
    AUTO(char) collection =
        kube_path(api_version, plural, json_text(object, "metadata", "namespace"), NULL);
    AUTO(char) path = kube_path(api_version, plural, json_text(object, "metadata", "namespace"),
                                json_text(object, "metadata", "name"));
    AUTO(Json) live = NULL;
    if (!kube_find(restore->kube, path, 0, &live, err))
        return NULL;
    if (live && restore->is_reduced)
        return put_edits_back(restore, path, object, live, err);
    json_set_text(object, "apiVersion", api_version);
    strip_identity(object, live != NULL);

    AUTO(Json) merged = json_copy(live ? live : object);
    json_merge(merged, object);
    if (!drop_absent_owners(restore->kube, json_at(merged, "metadata"), err))
        return NULL;
    if (json_equal(merged, live))
        return "unchanged";
    if (!live && restore->request->dry_run && !crd_is_established(restore->crd))
        return "created";
    AUTO(Json) written = live ? kube_replace(restore->kube, path, merged, restore->flags, err)
                              : kube_create(restore->kube, collection, merged, restore->flags, err);
    if (!written && restore->is_reduced && err->kind == ERROR_INVALID)
        error_append(err, ". This snapshot may hold only some of its fields, so create it first");
    restore->lacks_namespace |= !written && !live && err->kind == ERROR_NOT_FOUND;
    if (!written || !put_status(restore, path, version, object, &written, err))
        return NULL;
    return live ? "restored" : "created";
}

static bool take_line(Json *object, void *argument, Error *err)
{
    Restore *restore = argument;
    if (!restore->crd)
        return find_crd(restore, object, err);
    SCOPED(Error) failure = {0};
    AUTO(char) title = object_title(object);
    const char *outcome = put_back(restore, object, &failure);
    if (!outcome && failure.kind == ERROR_CANCELLED)
        return error_move(err, &failure);
    restore->failures += !outcome;
    restore->request->report(title, outcome ? outcome : "failed", outcome ? NULL : failure.message);
    return true;
}

static bool restore_snapshot(Restore *restore, const Json *snapshot, Error *err)
{
    const char *secrets = json_text(snapshot, "secrets");
    ChunkedSecret chunks = {restore->kube, restore->request->namespace, secrets,
                            .type = SNAPSHOT_TYPE};
    json_free(TAKE(restore->crd));
    restore->is_reduced = json_is_true(snapshot, "reduced");
    for (SCOPED(Buffer) batch = {0}; !chunks.ended;)
        if (!chunked_secret_read(&chunks, &batch, err) ||
            !json_parse_lines(&batch, take_line, restore, err))
            return false;
    return true;
}

/* An older chart alone does not bring back its CRDs. */
static const char *way_out(const Json *resource)
{
    if (json_is_true(resource, "spec", "crds", "downgrade"))
        return "If their CRD lacks a field, return to a chart version that has it";
    if (json_find(json_at(resource, "status", "crds", "items"), "action",
                  crd_action_name(CRD_KEPT_NEWER)))
        return "The release has kept a newer CRD than its chart's (KeptNewer). Set "
               "spec.crds.downgrade: true";
    return "If their CRD lacks a field, return to a chart version that has it, with "
           "spec.crds.downgrade: true if that is an older one";
}

bool restore_run(Kube *kube, const RestoreRequest *request, Error *err)
{
    AUTO(Json) snapshots = restore_list(kube, request->namespace, request->name, err);
    if (!snapshots || !discovery_refresh(kube, err))
        return false;
    const char *id = request->id;
    JSON_EACH (snapshot, request->id ? NULL : snapshots)
        id = json_text(snapshot, "id");
    if (!id || !json_find(snapshots, "id", id))
        return error_set(
            err, "ChartRelease %s/%s has no snapshot%s%s%s", request->namespace, request->name,
            id ? " " : "", id ? id : "",
            request->resource ? "" : ". If it installed into another cluster, run this there");

    SCOPED(Restore) restore = {kube, request,
                               .flags = KUBE_STRICT | (request->dry_run ? KUBE_DRY_RUN : 0)};
    JSON_EACH (snapshot, snapshots)
        if (json_text_is(snapshot, id, "id") && !restore_snapshot(&restore, snapshot, err))
            return error_wrap(err, "snapshot %s of %s", id, json_text(snapshot, "crd"));
    return restore.failures == 0 ||
           error_set(
               err,
               "%zu object%s could not be put back. %s, and run this again; the snapshot stays",
               restore.failures, PLURAL(restore.failures),
               restore.lacks_namespace ? "Create their namespace" : way_out(request->resource));
}
