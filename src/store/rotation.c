#include "rotation.h"

#include <stdlib.h>

#include "copies.h"
#include "keelson/kube/failure.h"
#include "keelson/store/chunked_secret.h"

enum {
    KEPT = 5,
    BATCH_SIZE = 512 << 10,
};

/* A finished snapshot. Its id is borrowed. */
typedef struct {
    char *name;
    const char *id;
    bool has_cause;
    bool is_reduced;
    bool is_old;
    bool goes;
} Stored;

typedef struct {
    const Target *target;
    const char *crd;
    const char *cause;
    VECTOR(Stored) stored; /* of the CRD, whatever their cause; the newest first */
    Copies copies;

    /* What is left of the old snapshot that is being read. */
    ChunkedSecret remains;
    Buffer batch;
    size_t objects;
    bool dropped;
} Rotation;

static void rotation_clear(Rotation *rotation)
{
    VECTOR_EACH (stored, &rotation->stored)
        free(stored->name);
    free(rotation->stored.items);
    copies_clear(&rotation->copies);
    buffer_clear(&rotation->batch);
}
DEFINE_SCOPED(Rotation, rotation_clear)

static const char *label_of(const Json *part, const char *label)
{
    return json_text(part, "metadata", "labels", label);
}

static bool is_of_crd(const Json *part, const char *crd)
{
    return json_text_is(part, crd, "metadata", "annotations", ANNOTATION_SNAPSHOT_CRD);
}

bool rotation_delete_unfinished(const Target *target, const char *crd, const char *cause,
                                const Json *parts, Error *err)
{
    AUTO(Json) own = json_array();
    SCOPED(TextList) finished = {0};
    JSON_EACH (part, parts) {
        if (!is_of_crd(part, crd) || !text_equal(label_of(part, LABEL_SNAPSHOT_CAUSE), cause))
            continue;
        json_append(own, json_copy(part));
        if (chunked_secret_is_last(part))
            VECTOR_PUSH(&finished, chunked_secret_name_of(part));
    }
    return chunked_secret_delete_parts(target->kube, own, &finished, err);
}

static int compare_newest_first(const void *first, const void *second)
{
    const Stored *a = first;
    const Stored *b = second;
    int order = strcmp(b->id, a->id);
    return order ? order : strcmp(b->name, a->name);
}

static void list_stored(Rotation *rotation, const Json *parts)
{
    SCOPED(TextSet) names = {0};
    JSON_EACH (part, parts) {
        AUTO(char) name = chunked_secret_name_of(part);
        if (!is_of_crd(part, rotation->crd) || !chunked_secret_is_last(part) ||
            !text_set_add(&names, name))
            continue;
        Stored stored = {
            .name = TAKE(name),
            .id = label_of(part, LABEL_SNAPSHOT),
            .has_cause = text_equal(label_of(part, LABEL_SNAPSHOT_CAUSE), rotation->cause),
            .is_reduced = snapshot_is_reduced(part),
        };
        VECTOR_PUSH(&rotation->stored, stored);
    }
    if (rotation->stored.count)
        qsort(rotation->stored.items, rotation->stored.count, sizeof(Stored), compare_newest_first);
}

static void mark_old(Rotation *rotation)
{
    SCOPED(TextList) ids = {0};
    VECTOR_EACH (stored, &rotation->stored) {
        if (!stored->has_cause)
            continue;
        text_list_add_once(&ids, stored->id);
        stored->is_old =
            ids.count > KEPT && !text_equal(stored->id, rotation->target->snapshots->id.text);
    }
}

typedef bool TakeObject(Rotation *rotation, const Json *object, Error *err);

static bool take_line(Rotation *rotation, const Buffer *batch, const Buffer *line, TakeObject *take,
                      Error *err)
{
    size_t held = batch->length + rotation->batch.length + copies_size(&rotation->copies);
    if (!memory_budget_cover(rotation->target->budget, held + json_footprint(line), err))
        return false;
    AUTO(Json) object = json_parse(line->data, line->length, NULL);
    if (!object)
        return error_set_kind(err, ERROR_INVALID, "a line is not JSON");
    return take(rotation, object, err);
}

/* The first line, with the CRD, is not parsed. It is appended to `crd` unless that is NULL. */
static bool read_objects(Rotation *rotation, const Stored *stored, Buffer *crd, TakeObject *take,
                         Error *err)
{
    ChunkedSecret chunks = {.kube = rotation->target->kube,
                            .namespace = rotation->target->snapshots->namespace,
                            .name = stored->name,
                            .type = SNAPSHOT_TYPE,
                            .budget = rotation->target->budget};
    size_t lines = 0;
    for (SCOPED(Buffer) batch = {0}; !chunks.ended;) {
        if (!chunked_secret_read(&chunks, &batch, err))
            return false;
        for (size_t at = 0; at < batch.length; lines++) {
            Buffer line = {.data = batch.data + at, .length = strcspn(batch.data + at, "\n")};
            at += line.length + 1;
            if (!lines && crd)
                buffer_printf(crd, "%.*s\n", (int)line.length, line.data);
            if (lines && !take_line(rotation, &batch, &line, take, err))
                return false;
        }
    }
    return true;
}

static bool ask_about(Rotation *rotation, const Json *object, Error *err __attribute__((unused)))
{
    copies_ask(&rotation->copies, object);
    return true;
}

static bool note(Rotation *rotation, const Json *object, Error *err __attribute__((unused)))
{
    copies_note(&rotation->copies, object);
    return true;
}

/* `*live` stays NULL if it is gone or going, or if the release may not read it. */
static bool find_live(const Rotation *rotation, const Json *saved, Json **live, Error *err)
{
    AUTO(char) plural = text_format("%.*s", (int)strcspn(rotation->crd, "."), rotation->crd);
    AUTO(char) group = api_group_of(json_text(saved, "apiVersion"));
    AUTO(char) crd = text_format("%s.%s", plural, group);
    const char *name = json_text(saved, "metadata", "name");
    if (!text_equal(crd, rotation->crd) || !*name)
        return true;
    AUTO(char) path = kube_path(json_text(saved, "apiVersion"), plural,
                                json_text(saved, "metadata", "namespace"), name);
    SCOPED(Error) failure = {0};
    if (!kube_find(rotation->target->kube, path, 0, live, &failure) && !kube_lacks_right(&failure))
        return error_move(err, &failure);
    if (json_at(*live, "metadata", "deletionTimestamp"))
        json_free(TAKE(*live));
    return true;
}

typedef struct {
    const Copies *copies;
    const Json *object;
} Lookup;

static bool is_in_no_newer(const Edit *edit, void *argument)
{
    const Lookup *lookup = argument;
    return !copies_have(lookup->copies, lookup->object, edit);
}

static bool is_not_live(const Edit *edit, void *live)
{
    return !edit_is_superseded(edit, live);
}

static bool keep_only_copies(Rotation *rotation, const Json *object, Error *err)
{
    Lookup lookup = {.copies = &rotation->copies, .object = object};
    AUTO(Json) unsaved = edits_select(object, is_in_no_newer, &lookup, &rotation->dropped);
    copies_note(&rotation->copies, object);
    AUTO(Json) live = NULL;
    if (unsaved && !find_live(rotation, object, &live, err))
        return false;
    AUTO(Json) only = unsaved ? edits_select(unsaved, is_not_live, live, &rotation->dropped) : NULL;
    if (!only)
        return true;
    rotation->objects++;
    json_write(&rotation->batch, only);
    buffer_append_byte(&rotation->batch, '\n');
    if (rotation->batch.length < BATCH_SIZE)
        return true;
    SCOPED(Buffer) full = TAKE(rotation->batch);
    return chunked_secret_write(&rotation->remains, &full, false, err);
}

/* A name of its own, so that nothing is overwritten. It sorts right after the one that it replaces:
 * if both are left after a crash, the next rotation takes it for the newer copy. */
static char *name_remains(const Stored *stored)
{
    const char *time = strrchr(stored->name, '.');
    const char *suffix = time ? strstr(time, "-fields-") : NULL;
    int length = (int)(suffix ? (size_t)(suffix - stored->name) : strlen(stored->name));
    return text_format("%.*s-fields-%s", length, stored->name, snapshot_id_new().text);
}

static Json *describe_remains(const Rotation *rotation, const Stored *stored)
{
    Json *metadata =
        json_build("{'labels': {%s: %s, %s: %s, %s: 'true'}, 'annotations': {%s: %s}}",
                   LABEL_SNAPSHOT_OF, rotation->target->snapshots->name, LABEL_SNAPSHOT, stored->id,
                   LABEL_SNAPSHOT_REDUCED, ANNOTATION_SNAPSHOT_CRD, rotation->crd);
    if (*rotation->cause)
        json_set_text(json_at(metadata, "labels"), LABEL_SNAPSHOT_CAUSE, rotation->cause);
    return metadata;
}

static void report_reduced(const Rotation *rotation, const Stored *stored)
{
    const SnapshotSeries *series = rotation->target->snapshots;
    target_event(rotation->target, EVENT_NORMAL, "SnapshotReduced",
                 "Snapshot %s has the only copy of fields that others set on %zu object%s of CRD "
                 "%s, so those fields are kept; `keelson restore %s -n %s --snapshot %s` puts "
                 "them back",
                 stored->id, rotation->objects, PLURAL(rotation->objects), rotation->crd,
                 series->name, series->namespace, stored->id);
}

/* Writes what has to stay of an old snapshot, and says whether it may then go. */
static bool reduce(Rotation *rotation, Stored *stored, Error *err)
{
    AUTO(char) name = name_remains(stored);
    AUTO(Json) metadata = describe_remains(rotation, stored);
    rotation->remains = (ChunkedSecret){.kube = rotation->target->kube,
                                        .namespace = rotation->target->snapshots->namespace,
                                        .name = name,
                                        .type = SNAPSHOT_TYPE,
                                        .metadata = metadata};
    rotation->objects = 0;
    rotation->dropped = false;
    buffer_clear(&rotation->batch);
    if (!read_objects(rotation, stored, &rotation->batch, keep_only_copies, err))
        return false;
    if (stored->is_reduced && !rotation->dropped && !rotation->remains.parts)
        return true;
    if (rotation->objects && !chunked_secret_write(&rotation->remains, &rotation->batch, true, err))
        return false;
    if (rotation->objects && !stored->is_reduced)
        report_reduced(rotation, stored);
    stored->goes = true;
    return true;
}

/* It is damaged or too large, so reading it again would not help. */
static bool is_unreadable(const Error *failure)
{
    return failure->kind == ERROR_INVALID || failure->kind == ERROR_NOT_FOUND ||
           failure->kind == ERROR_LIMIT;
}

static bool ask_about_old(Rotation *rotation, Error *err)
{
    VECTOR_EACH (stored, &rotation->stored) {
        size_t asked = rotation->copies.questions.count;
        SCOPED(Error) failure = {0};
        if (!stored->is_old || read_objects(rotation, stored, NULL, ask_about, &failure))
            continue;
        if (!is_unreadable(&failure))
            return error_move(err, &failure);
        copies_forget(&rotation->copies, asked);
        stored->is_old = false;
        target_event(rotation->target, EVENT_WARNING, "SnapshotsNotRotated",
                     "Snapshot %s of CRD %s cannot be read, so it stays until you delete the "
                     "Secrets %s.*: %s",
                     stored->id, rotation->crd, stored->name, failure.message);
    }
    return true;
}

static bool reduce_old(Rotation *rotation, Error *err)
{
    size_t left = 0;
    VECTOR_EACH (stored, &rotation->stored)
        left += stored->is_old;
    const char *id = NULL;
    for (Stored *stored = rotation->stored.items; left; stored++) {
        copies_begin_snapshot(&rotation->copies, !text_equal(stored->id, id));
        id = stored->id;
        left -= stored->is_old;
        SCOPED(Error) failure = {0};
        if (stored->is_old && !reduce(rotation, stored, err))
            return false;
        if (!stored->is_old && !read_objects(rotation, stored, NULL, note, &failure) &&
            !is_unreadable(&failure))
            return error_move(err, &failure);
    }
    return true;
}

/* The last part goes first, so that what an interruption leaves counts as unfinished. */
static bool delete_stored(const Rotation *rotation, const Stored *stored, const Json *parts,
                          Error *err)
{
    AUTO(Json) last = json_array();
    AUTO(Json) rest = json_array();
    JSON_EACH (part, parts) {
        AUTO(char) name = chunked_secret_name_of(part);
        if (text_equal(name, stored->name))
            json_append(chunked_secret_is_last(part) ? last : rest, json_copy(part));
    }
    Kube *kube = rotation->target->kube;
    return chunked_secret_delete_parts(kube, last, &(TextList){0}, err) &&
           chunked_secret_delete_parts(kube, rest, &(TextList){0}, err);
}

bool rotation_run(const Target *target, const char *crd, const char *cause, const Json *parts,
                  Error *err)
{
    SCOPED(Rotation) rotation = {.target = target, .crd = crd, .cause = cause};
    list_stored(&rotation, parts);
    mark_old(&rotation);
    if (!ask_about_old(&rotation, err))
        return false;
    bool has_edits = rotation.copies.questions.count > 0;
    if (has_edits && !reduce_old(&rotation, err))
        return false;
    VECTOR_EACH (stored, &rotation.stored) {
        bool goes = has_edits ? stored->goes : stored->is_old;
        if (goes && !delete_stored(&rotation, stored, parts, err))
            return false;
    }
    return true;
}
