/* Snapshots what is about to be deleted, one CRD at a time. */
#include <stdlib.h>

#include "executor.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/list.h"
#include "keelson/store/snapshot.h"

/* A custom resource to save. Its texts are borrowed. */
typedef struct {
    const char *crd;
    const char *path;
} Saved;

typedef VECTOR(Saved) SavedList;

static void saved_list_clear(SavedList *list)
{
    free(list->items);
}
DEFINE_SCOPED(SavedList, saved_list_clear)

static const SnapshotCause causes[] = {
    [OCCASION_PRUNE] = SNAPSHOT_OF_PRUNE,    [OCCASION_UNREQUESTED_PRUNE] = SNAPSHOT_OF_PRUNE,
    [OCCASION_HOOK] = SNAPSHOT_OF_HOOK,      [OCCASION_HOOK_BY_DEFAULT] = SNAPSHOT_OF_HOOK,
    [OCCASION_RECREATE] = SNAPSHOT_OF_PRUNE, [OCCASION_UNINSTALL] = SNAPSHOT_OF_UNINSTALL,
    [OCCASION_HOOK_END] = SNAPSHOT_OF_HOOK,  [OCCASION_PURGE] = SNAPSHOT_OF_UNINSTALL,
    [OCCASION_RETIRE] = SNAPSHOT_OF_CRD,
};

static int compare_saved(const void *first, const void *second)
{
    const Saved *a = first;
    const Saved *b = second;
    int order = strcmp(a->crd, b->crd);
    return order ? order : strcmp(a->path, b->path);
}

/* A tenant may delete its custom resources without the right to read their CRD. */
static Json *read_crd(Kube *kube, const char *name, Error *err)
{
    AUTO(char) path = kube_path("apiextensions.k8s.io/v1", "customresourcedefinitions", NULL, name);
    SCOPED(Error) failure = {0};
    Json *crd = kube_get(kube, path, 0, &failure);
    if (crd || !kube_lacks_right(&failure)) {
        if (!crd)
            error_move(err, &failure);
        return crd;
    }
    return json_build("{'apiVersion': 'apiextensions.k8s.io/v1', 'kind': "
                      "'CustomResourceDefinition', 'metadata': {'name': %s}}",
                      name);
}

static bool save_one_kind(const Target *target, Occasion occasion, const Saved *items, size_t count,
                          Error *err)
{
    Kube *kube = target->kube;
    AUTO(Json) crd = read_crd(kube, items->crd, err);
    SnapshotHeader header = {.cause = causes[occasion], .crd = crd};
    AUTO(Snapshot) snapshot = crd ? snapshot_begin(target, &header, err) : NULL;
    if (!snapshot)
        return false;
    for (size_t i = 0; i < count; i++) {
        AUTO(Json) object = NULL;
        if (i && text_equal(items[i].path, items[i - 1].path))
            continue;
        if (!kube_find(kube, items[i].path, 0, &object, err))
            return false;
        if (object && !snapshot_add(snapshot, object, err))
            return false;
    }
    return snapshot_finish(snapshot, err);
}

/* A change to an object's metadata or status is no reason to save it again. */
static void list_unsaved(const Observed *observed, const Step *step, const TextSet *saved,
                         SavedList *list, TextList *marks)
{
    const Sighting *sighting = observed_find(observed, step->object->key);
    AUTO(char) mark =
        text_format("%s %lld %zu", sighting_uid(sighting),
                    (long long)json_integer(sighting->identity, "metadata", "generation"),
                    step->collected.count);
    if (text_set_has(saved, mark))
        return;
    text_list_add(marks, mark);
    if (step->object->is_custom)
        VECTOR_PUSH(list, (Saved){.crd = step->object->resource, .path = step->object->path});
    VECTOR_EACH (dependent, &step->collected)
        if ((*dependent)->crd)
            VECTOR_PUSH(list, (Saved){.crd = (*dependent)->crd, .path = (*dependent)->path});
}

bool save_steps(const Target *target, const Observed *observed, const Step *steps, size_t count,
                TextSet *saved, Error *err)
{
    SCOPED(SavedList) list = {0};
    SCOPED(TextList) marks = {0};
    for (const Step *step = steps; step < steps + count; step++)
        if (step->saves)
            list_unsaved(observed, step, saved, &list, &marks);
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, compare_saved);

    for (size_t first = 0, end = 0; first < list.count; first = end) {
        while (end < list.count && text_equal(list.items[end].crd, list.items[first].crd))
            end++;
        if (!save_one_kind(target, steps->occasion, &list.items[first], end - first, err))
            return error_wrap(err, "no snapshot of %s could be taken", list.items[first].crd);
    }
    text_set_add_all(saved, &marks);
    return true;
}

static bool save_listed(const Target *target, const Json *crd, Error *err)
{
    uint64_t saved_up_to = 0;
    if (!snapshot_listed_at(target, crd_name(crd), &saved_up_to, err))
        return false;
    AUTO(char) path = crd_objects_path(crd, crd_readable_version(crd));
    AUTO(Snapshot) snapshot = NULL;
    SCOPED(KubeList) list = {.kube = target->kube, .path = path};
    for (Json *object; (object = kube_list_next(&list));) {
        if (strtoull(json_text(object, "metadata", "resourceVersion"), NULL, 10) <= saved_up_to)
            continue;
        SnapshotHeader header = {.cause = SNAPSHOT_OF_CRD,
                                 .crd = crd,
                                 .listed_at = json_text(list.page, "metadata", "resourceVersion")};
        if (!snapshot)
            snapshot = snapshot_begin(target, &header, err);
        if (!snapshot || !snapshot_add(snapshot, object, err))
            return false;
    }
    if (!kube_list_finish(&list, err))
        return false;
    return !snapshot || snapshot_finish(snapshot, err);
}

bool save_all_of(const Target *target, const char *name, Error *err)
{
    AUTO(char) path = crd_path(name);
    AUTO(Json) crd = kube_get(target->kube, path, 0, err);
    return (crd && save_listed(target, crd, err)) ||
           error_wrap(err, "no snapshot of CRD %s could be taken, so it stays as it is", name);
}
