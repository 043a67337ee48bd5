#include "pass/finalizer.h"

#include <string.h>

#include "keelson/base/labels.h"
#include "keelson/kube/write.h"

#define ANNOTATION_FIRST_REVISION KEELSON_PREFIX "first-revision"

enum {
    CARRIED_LIMIT = 2 << 10
};

bool finalizer_is_on(const Home *home)
{
    return json_has_text(json_at(home->resource, "metadata", "finalizers"), RELEASE_FINALIZER);
}

/* A list is replaced whole, so the patch holds only for the metadata that it was made from. */
static bool write_finalizers(Reporter *reporter, bool present, const char *first_revision,
                             Error *err)
{
    Json *metadata = json_at(reporter->home->resource, "metadata");
    AUTO(Json) finalizers = present ? json_build("[%s]", RELEASE_FINALIZER) : json_array();
    JSON_EACH (finalizer, json_at(metadata, "finalizers"))
        if (!text_equal(json_as_text(finalizer), RELEASE_FINALIZER))
            json_append(finalizers, json_copy(finalizer));
    AUTO(Json) patch = json_build("{'metadata': {'resourceVersion': %s, 'finalizers': %j}}",
                                  json_text(metadata, "resourceVersion"), finalizers);
    if (first_revision)
        json_set_text(json_ensure(patch, "metadata", "annotations"), ANNOTATION_FIRST_REVISION,
                      first_revision);
    AUTO(char) path = home_path(reporter->home);
    AUTO(Json) patched =
        kube_merge_patch(reporter->home->own_kube, path, patch, KUBE_METADATA, err);
    if (!patched)
        return error_wrap(err, "%s the finalizer", present ? "adding" : "removing");
    json_set(metadata, "finalizers", TAKE(finalizers));
    text_replace(&reporter->saved.resource_version,
                 json_text(patched, "metadata", "resourceVersion"));
    return true;
}

bool finalizer_add(Reporter *reporter, Error *err)
{
    return finalizer_is_on(reporter->home) || write_finalizers(reporter, true, NULL, err);
}

bool finalizer_remove(Reporter *reporter, Error *err)
{
    SCOPED(Error) failure = {0};
    if (write_finalizers(reporter, false, NULL, &failure) || failure.kind == ERROR_NOT_FOUND)
        return true;
    if (failure.kind != ERROR_CONFLICT)
        return error_move(err, &failure);
    /* Waits have written the status since the resource was read. */
    AUTO(char) path = home_path(reporter->home);
    AUTO(Json) current = NULL;
    if (!kube_find(reporter->home->own_kube, path, KUBE_METADATA, &current, err))
        return false;
    if (!json_equal(json_at(current, "metadata", "uid"),
                    json_at(reporter->home->resource, "metadata", "uid")))
        return true;
    json_set(reporter->home->resource, "metadata", json_detach(current, "metadata"));
    return !finalizer_is_on(reporter->home) || write_finalizers(reporter, false, NULL, err);
}

/* The UID keeps a copy of the resource from taking the entry for its own. */
static char *carried_text(const Reporter *reporter)
{
    AUTO(Json) entry = shape_write(&history_entry_shape, history_latest(&reporter->status.history));
    AUTO(Json) carried = json_build("{'uid': %j, 'entry': %j}",
                                    json_at(reporter->home->resource, "metadata", "uid"), entry);
    return json_print(carried);
}

bool finalizer_can_carry_history(const Reporter *reporter)
{
    if (finalizer_is_on(reporter->home) || reporter->status.history.count != 1)
        return false;
    AUTO(char) text = carried_text(reporter);
    return strlen(text) <= CARRIED_LIMIT;
}

bool finalizer_add_with_history(Reporter *reporter, Error *err)
{
    AUTO(char) text = carried_text(reporter);
    return write_finalizers(reporter, true, text, err);
}

/* Zeroed unless there is one. */
static HistoryEntry carried_entry(const Home *home)
{
    const Json *metadata = json_at(home->resource, "metadata");
    const char *text = json_text(metadata, "annotations", ANNOTATION_FIRST_REVISION);
    AUTO(Json) carried = json_parse(text, strlen(text), NULL);
    HistoryEntry entry = {0};
    if (json_equal(json_at(carried, "uid"), json_at(metadata, "uid")))
        shape_read(&history_entry_shape, &entry, json_at(carried, "entry"));
    return entry;
}

bool finalizer_carries_history(const Home *home)
{
    SCOPED(HistoryEntry) entry = carried_entry(home);
    return entry_is_own(&entry);
}

void finalizer_recover_history(Reporter *reporter)
{
    SCOPED(HistoryEntry) entry = carried_entry(reporter->home);
    if (entry_is_own(&entry))
        history_add(&reporter->status.history, TAKE(entry));
}
