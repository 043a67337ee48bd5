#include "keelson/release/drift.h"

#include <string.h>

#include "keelson/base/base64.h"
#include "keelson/base/marks.h"
#include "keelson/json/diff.h"
#include "keelson/json/patch.h"
#include "keelson/kube/list.h"
#include "keelson/loop/task.h"

enum {
    WIDTH = 4,
    NAMED_FIELDS = 3,
    /* No certificate is this short; placeholders such as "Cg==" are. */
    SHORTEST_CA = 100,
};

static void yield_ca_bundles(Json *body, const Json *live, YieldMode mode)
{
    const char *wanted = json_text(body, "caBundle");
    const Json *present = json_at(live, "caBundle");
    if (json_at(body, "caBundle") && *json_as_text(present) &&
        (mode == YIELD_ON_DRIFT || strlen(wanted) < SHORTEST_CA))
        json_set(body, "caBundle", json_copy(present));

    const Json *beside = json_first(live);
    JSON_EACH (item, live ? body : NULL) {
        const Json *twin = json_type(body) == JSON_OBJECT ? json_at(live, json_key(item))
                           : *json_text(item, "name")
                               ? json_find(live, "name", json_text(item, "name"))
                               : beside;
        yield_ca_bundles(item, twin, mode);
        beside = json_next(beside);
    }
}

/* Without the right to list autoscalers, the mark that one leaves on the workload has to do. */
static bool is_autoscaled(const Release *release, const Json *live)
{
    AUTO(char) path = kube_path("autoscaling/v2", "horizontalpodautoscalers",
                                json_text(live, "metadata", "namespace"), NULL);
    SCOPED(KubeList) autoscalers = {.kube = release->kube, .path = path};
    for (Json *autoscaler; (autoscaler = kube_list_next(&autoscalers));) {
        const Json *target = json_at(autoscaler, "spec", "scaleTargetRef");
        if (json_text_is(target, json_text(live, "kind"), "kind") &&
            json_text_is(target, json_text(live, "metadata", "name"), "name"))
            return true;
    }
    const Json *scaler =
        json_find(json_at(live, "metadata", "managedFields"), "subresource", "scale");
    return !kube_list_finish(&autoscalers, NULL) &&
           json_text_is(scaler, "kube-controller-manager", "manager");
}

Json *drift_yielding_body(const Release *release, const Object *object, const Json *live,
                          YieldMode mode)
{
    Json *body = json_copy(object->body);
    release_mark(release, body);
    if (!live)
        return body;
    yield_ca_bundles(body, live, mode);

    if (json_at(body, "aggregationRule") && json_at(body, "rules"))
        json_set(body, "rules", json_copy(json_at(live, "rules")));

    const Json *replicas = json_at(live, "spec", "replicas");
    if (replicas && json_at(body, "spec", "replicas") &&
        !json_equal(replicas, json_at(body, "spec", "replicas")) && is_autoscaled(release, live))
        json_set(json_at(body, "spec"), "replicas", json_copy(replicas));

    VECTOR_EACH (rule, release->ignored)
        VECTOR_EACH (pointer, &rule->pointers)
            if (mode == YIELD_ON_DRIFT && target_matches(&rule->target, body) &&
                json_pointer_get(body, *pointer))
                json_pointer_set(body, *pointer, json_copy(json_pointer_get(live, *pointer)));
    return body;
}

/* The server leaves out what is empty. */
static bool is_empty(const Json *value)
{
    return !*json_as_text(value) && !json_as_boolean(value) && json_as_number(value) == 0 &&
           !json_first(value);
}

/* True only if applying `wanted` would change nothing; false says that it might. */
static bool is_contained(const Json *wanted, const Json *live)
{
    if (json_type(wanted) == JSON_NULL || (!live && is_empty(wanted)))
        return true;
    if (json_type(wanted) == JSON_OBJECT) {
        JSON_EACH (member, wanted)
            if (!is_contained(member, json_at(live, json_key(member))))
                return false;
        return true;
    }
    if (json_type(wanted) != JSON_ARRAY || json_count(wanted) != json_count(live))
        return json_equal(wanted, live);
    const Json *beside = json_first(live);
    JSON_EACH (item, wanted) {
        if (!is_contained(item, beside))
            return false;
        beside = json_next(beside);
    }
    return true;
}

static void fold_string_data(Json *secret)
{
    AUTO(Json) strings = json_detach(secret, "stringData");
    JSON_EACH (entry, strings) {
        SCOPED(Buffer) encoded = {0};
        base64_encode(&encoded, json_as_text(entry), strlen(json_as_text(entry)));
        json_set_text(json_ensure(secret, "data"), json_key(entry), buffer_text(&encoded));
    }
}

static void overlay(Json *live, const Json *wanted)
{
    bool is_array = json_type(wanted) == JSON_ARRAY;
    Json *next = json_first(live);
    JSON_EACH (item, wanted) {
        Json *present = is_array ? next : json_at(live, json_key(item));
        next = is_array ? json_next(next) : NULL;
        bool same_shape = json_type(item) == json_type(present) &&
                          (json_type(item) == JSON_OBJECT ||
                           (json_first(item) && json_count(item) == json_count(present)));
        if (is_contained(item, present))
            continue;
        if (same_shape)
            overlay(present, item);
        else if (present)
            json_replace_item(live, present, json_copy(item));
        else
            json_set(live, json_key(item), json_copy(item));
    }
}

Json *drift_estimate(const Json *body, const Json *live)
{
    AUTO(Json) wanted = json_copy(body);
    json_remove(wanted, "status");
    if (object_is(wanted, "", "Secret"))
        fold_string_data(wanted);
    if (is_contained(wanted, live))
        return NULL;
    Json *result = json_copy(live);
    overlay(result, wanted);
    return result;
}

static void drop_bookkeeping(Json *object)
{
    static const char *const keys[] = {"managedFields", "resourceVersion", "generation"};
    json_remove(object, "status");
    for (size_t i = 0; i < LENGTH(keys); i++)
        json_remove(json_at(object, "metadata"), keys[i]);
}

bool drift_preview(const Release *release, const Object *object, YieldMode mode, Json **live,
                   Json **applied, Error *err)
{
    if (!kube_find(release->kube, object->path, 0, live, err))
        return false;
    AUTO(Json) body = drift_yielding_body(release, object, *live, mode);
    AUTO(Json) estimate = *live && mode == YIELD_ON_DRIFT ? drift_estimate(body, *live) : NULL;
    /* A new manifest may also remove fields, which only the server can tell. */
    if (!*live || (mode == YIELD_ON_DRIFT && !estimate))
        return true;
    AUTO(Json) result =
        kube_apply(release->kube, object->path, body, KUBE_AS_HELM | KUBE_DRY_RUN, err);
    if (!result)
        return false;
    drop_bookkeeping(result);
    drop_bookkeeping(*live);
    *applied = json_equal(result, *live) ? NULL : TAKE(result);
    return true;
}

typedef struct {
    const Release *release;
    Object *objects;
    bool correct;
    TextList *drifted;
} DriftCheck;

static void name_field(const char *path, const Json *before, const Json *after, void *argument)
{
    (void)before;
    (void)after;
    TextList *fields = argument;
    if (fields->count <= NAMED_FIELDS)
        text_list_add(fields, fields->count < NAMED_FIELDS ? path : "...");
}

static bool check_object(const DriftCheck *check, Object *object, Error *err)
{
    const Release *release = check->release;
    AUTO(Json) live = NULL;
    AUTO(Json) applied = NULL;
    if (!object_locate(object, release, false, err) ||
        !drift_preview(release, object, YIELD_ON_DRIFT, &live, &applied, err))
        return false;
    /* A Job with a time to live goes by itself, and must not run again for that. */
    bool expired = !live && json_at(object->body, "spec", "ttlSecondsAfterFinished");
    const Json *annotations = json_at(live, "metadata", "annotations");
    if ((live && !applied) || expired)
        return true;
    if (*json_text(annotations, HELM_RELEASE_NAME) && !release_owns(release, live))
        return error_set_kind(
            err, ERROR_CONFLICT,
            "it has passed to the release %s/%s. Turn it off in this one's values",
            json_text(annotations, HELM_RELEASE_NAMESPACE),
            json_text(annotations, HELM_RELEASE_NAME));

    SCOPED(TextList) fields = {0};
    if (live)
        json_diff(live, applied, name_field, &fields);
    AUTO(char) title = object_title(object->body);
    AUTO(char) names = text_list_join(&fields, ", ");
    VECTOR_PUSH(check->drifted, text_format("%s (%s)", title, live ? names : "deleted"));
    if (!check->correct)
        return true;
    AUTO(Json) body = drift_yielding_body(release, object, live, YIELD_ON_DRIFT);
    return kube_succeeded(
        kube_apply(release->kube, object->path, body, KUBE_AS_HELM | KUBE_METADATA, err));
}

static bool check_one(size_t index, void *argument, Error *err)
{
    const DriftCheck *check = argument;
    Object *object = &check->objects[index];
    if (check_object(check, object, err))
        return true;
    AUTO(char) title = object_title(object->body);
    return error_wrap(err, "%s", title);
}

/* Of an object that the chart renders twice, only the later one was left standing. */
static void drop_overridden(const Release *release, Manifest *manifest)
{
    VECTOR_EACH (object, manifest)
        object_locate(object, release, false, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < manifest->count; i++) {
        Object object = manifest->items[i];
        if (object.path &&
            manifest_find(&(Manifest){manifest->items + i + 1, manifest->count - i - 1, 0},
                          &object))
            object_clear(&object);
        else
            manifest->items[kept++] = object;
    }
    manifest->count = kept;
}

bool drift_check(const Release *release, Manifest *manifest, bool correct, TextList *drifted,
                 Error *err)
{
    drop_overridden(release, manifest);
    DriftCheck check = {release, manifest->items, correct, drifted};
    bool checked = task_each(manifest->count, WIDTH, check_one, &check, err);
    text_list_sort(drifted);
    return checked;
}
