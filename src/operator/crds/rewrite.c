#include "rewrite.h"

#include <string.h>

#include "keelson/crd/change.h"
#include "keelson/kube/list.h"
#include "keelson/kube/write.h"
#include "pass/report.h"

enum {
    WIDTH = 8,
    BATCH = 200,
    ATTEMPTS = 10,
};

void migration_clear(Migration *migration)
{
    text_list_clear(&migration->paths);
}

/* The names are gathered first, since a list's continue token would not outlast a long migration.
 */
static bool gather(Migration *migration, Error *err)
{
    AUTO(char) api_version = crd_api_version(migration->crd, migration->version);
    AUTO(char) collection = crd_objects_path(migration->crd, migration->version);
    SCOPED(KubeList) list = {.kube = migration->kube, .path = collection, .flags = KUBE_METADATA};
    for (Json *object; (object = kube_list_next(&list));) {
        AUTO(Json) moved = crd_moved_managed_fields(object, migration->crd, migration->version);
        AUTO(char) path = kube_path(
            api_version, json_text(migration->crd, "spec", "names", "plural"),
            json_text(object, "metadata", "namespace"), json_text(object, "metadata", "name"));
        if (moved || migration->rewrites_all)
            text_list_add(&migration->paths, path);
    }
    return kube_list_finish(&list, err);
}

/* An object that the new version's rules refuse can be written at a version that it came from. It
 * is stored in the new one all the same. */
static bool patch_object(const Migration *migration, const char *path, const Json *patch,
                         Error *err)
{
    Kube *kube = migration->kube;
    bool patched = kube_succeeded(kube_merge_patch(kube, path, patch, KUBE_METADATA, err));
    AUTO(char) prefix = text_format("/apis/%s/", json_text(migration->crd, "spec", "group"));
    const char *rest = path + strlen(prefix) + strlen(migration->version);
    JSON_EACH (version, json_at(migration->live, "spec", "versions")) {
        const char *name = json_text(version, "name");
        if (patched || err->kind != ERROR_INVALID)
            break;
        if (!json_is_true(version, "served") || !crd_stores(migration->live, name) ||
            text_equal(name, migration->version))
            continue;
        AUTO(char) other = text_format("%s%s%s", prefix, name, rest);
        patched = kube_succeeded(kube_merge_patch(kube, other, patch, KUBE_METADATA, err));
    }
    return patched;
}

static bool rewrite(size_t index, void *argument, Error *err)
{
    const Migration *migration = argument;
    Kube *kube = migration->kube;
    const char *path = migration->paths.items[migration->done + index];
    for (int attempt = 1;; attempt++) {
        AUTO(Json) object = NULL;
        if (!kube_find(kube, path, KUBE_METADATA, &object, err))
            return false;
        if (!object)
            return true;
        AUTO(Json) patch = json_build("{'metadata': {'resourceVersion': %s}}",
                                      json_text(object, "metadata", "resourceVersion"));
        json_set(json_at(patch, "metadata"), "managedFields",
                 crd_moved_managed_fields(object, migration->crd, migration->version));
        if (patch_object(migration, path, patch, err) || err->kind == ERROR_NOT_FOUND)
            return true;
        if (err->kind != ERROR_CONFLICT || attempt == ATTEMPTS)
            return error_wrap(err, "rewriting %s", path);
    }
}

void migration_note_progress(const Migration *migration, const char *message)
{
    MigrationStatus *status = &migration->reporter->status.crds.migration;
    shape_clear(&migration_shape, status);
    *status = (MigrationStatus){.crd = text_copy(crd_name(migration->crd)),
                                .version = text_copy(migration->version),
                                .migrated = (int)migration->done,
                                .total = (int)migration->paths.count,
                                .message = text_copy(message)};
}

static bool move_objects(Migration *migration, Error *err)
{
    if (!gather(migration, err))
        return false;
    while (migration->done < migration->paths.count) {
        size_t left = migration->paths.count - migration->done;
        size_t count = left < BATCH ? left : BATCH;
        migration_note_progress(migration, "under way");
        if (!report_progress(migration->reporter, err, "Migrating CRD %s to %s: %zu of %zu objects",
                             crd_name(migration->crd), migration->version, migration->done,
                             migration->paths.count) ||
            !task_each(count, WIDTH, rewrite, migration, err))
            return false;
        migration->done += count;
    }
    shape_clear(&migration_shape, &migration->reporter->status.crds.migration);
    if (migration->done)
        report_event(migration->reporter, EVENT_NORMAL, "CRDMigrated",
                     "CRD %s: moved %zu object%s to %s", crd_name(migration->crd), migration->done,
                     PLURAL(migration->done), migration->version);
    return true;
}

/* The CRD as it is now, provided that its spec is still the one that the objects were moved under.
 */
static Json *reread(Kube *kube, const Json *crd, Error *err)
{
    AUTO(char) path = crd_path(crd_name(crd));
    AUTO(Json) now = kube_get(kube, path, 0, err);
    if (!now || (json_equal(json_at(now, "metadata", "generation"),
                            json_at(crd, "metadata", "generation")) &&
                 json_equal(json_at(now, "metadata", "uid"), json_at(crd, "metadata", "uid"))))
        return TAKE(now);
    error_set_kind(err, ERROR_CONFLICT, "somebody changed it during the migration");
    return NULL;
}

Json *migration_run(Migration *migration, const Json *live, Error *err)
{
    migration->live = live;
    AUTO(Json) now = move_objects(migration, err) ? reread(migration->kube, live, err) : NULL;
    if (!now || !migration->rewrites_all)
        return TAKE(now);
    AUTO(char) path = crd_path(crd_name(live));
    AUTO(char) status_path = text_format("%s/status", path);
    AUTO(Json) patch =
        json_build("{'metadata': {'resourceVersion': %s}, 'status': {'storedVersions': [%s]}}",
                   json_text(now, "metadata", "resourceVersion"), migration->version);
    return kube_merge_patch(migration->kube, status_path, patch, 0, err);
}
