#include "keelson/cluster/yielding.h"

#include <string.h>

#include "keelson/json/patch.h"
#include "keelson/kube/failure.h"
#include "keelson/kube/list.h"
#include "keelson/object/body.h"
#include "keelson/object/field_managers.h"
#include "keelson/object/placeholders.h"
#include "keelson/renderer/selectors.h"

enum {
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
static bool find_autoscaler(const Target *target, const Json *live, bool *found, Error *err)
{
    AUTO(char) path = kube_path("autoscaling/v2", "horizontalpodautoscalers",
                                json_text(live, "metadata", "namespace"), NULL);
    SCOPED(KubeList) autoscalers = {.kube = target->kube, .path = path};
    for (Json *autoscaler; !*found && (autoscaler = kube_list_next(&autoscalers));) {
        const Json *scaled = json_at(autoscaler, "spec", "scaleTargetRef");
        *found = json_text_is(scaled, json_text(live, "kind"), "kind") &&
                 json_text_is(scaled, json_text(live, "metadata", "name"), "name");
    }
    if (!kube_lacks_right(&autoscalers.failure))
        return kube_list_finish(&autoscalers, err) || error_wrap(err, "looking for its autoscaler");
    const Json *scaler =
        json_find(json_at(live, "metadata", "managedFields"), "subresource", "scale");
    *found = json_text_is(scaler, "kube-controller-manager", "manager");
    return true;
}

/* A count that leaves the chart would fall to 1 before the autoscaler has written its own. */
static bool yield_replicas(const Target *target, const Object *object, Json *body, const Json *live,
                           Error *err)
{
    const Json *replicas = json_at(live, "spec", "replicas");
    const Json *wanted = json_at(body, "spec", "replicas");
    if (!replicas || json_equal(replicas, wanted) ||
        (!wanted && !field_managers_own_spec(live, "replicas")))
        return true;
    bool is_scaled = object->has_autoscaler && (!wanted || json_type(wanted) == JSON_NULL);
    if (!is_scaled && !find_autoscaler(target, live, &is_scaled, err))
        return false;
    if (is_scaled)
        json_set(json_at(body, "spec"), "replicas", json_copy(replicas));
    return true;
}

static Json *rendered_at(const Object *object, const char *pointer)
{
    AUTO(Json) body = json_copy(object->body);
    body_normalise(body);
    return json_copy(json_pointer_get(body, pointer));
}

/* A failed revision may or may not have written its value, so all of them count. */
static bool is_as_before(const Object *object, const char *pointer, const Manifest *earlier)
{
    AUTO(Json) value = rendered_at(object, pointer);
    bool is_known = false;
    VECTOR_EACH (old, earlier) {
        if (!text_equal(old->key, object->key))
            continue;
        AUTO(Json) before = rendered_at(old, pointer);
        if (!json_equal(before, value))
            return false;
        is_known = true;
    }
    return is_known;
}

static void note_ignored(Object *object, const Json *paths, const Manifest *earlier)
{
    JSON_EACH (path, paths) {
        AUTO(char) pointer = body_pointer(object->body, json_as_text(path));
        if (*pointer && (!earlier || is_as_before(object, pointer, earlier)))
            text_list_add_once(&object->yielded, pointer);
    }
}

bool yielding_note_ignored(const Json *rules, Manifest *manifest, const Manifest *earlier,
                           MemoryBudget *budget, Error *err)
{
    SCOPED(TargetSelectors) selectors = {0};
    JSON_EACH (rule, rules)
        if (!target_selectors_add(&selectors, json_at(rule, "target"), err))
            return error_wrap(err, "spec.driftIgnore[%zu].target", selectors.count);
    SCOPED(TextList) names = {0};
    if (selectors.count)
        manifest_list_names(manifest, &names);
    if (!target_selectors_match_names(&selectors, &names, budget, err))
        return error_wrap(err, "spec.driftIgnore");
    const Json *rule = json_first(rules);
    VECTOR_EACH (selector, &selectors) {
        VECTOR_EACH (object, manifest)
            if (target_selector_matches(selector, object->body, NULL))
                note_ignored(object, json_at(rule, "paths"), earlier);
        rule = json_next(rule);
    }
    return true;
}

static void yield_noted(const Object *object, Json *body, const Json *live)
{
    VECTOR_EACH (pointer, &object->yielded)
        if (**pointer && json_pointer_get(body, *pointer))
            json_pointer_set(body, *pointer, json_copy(json_pointer_get(live, *pointer)));
}

/* A webhook is often installed to fail open, and is closed once its server is up. */
static void yield_failure_policies(const Object *object, Json *body, const Json *live)
{
    if (!text_equal(object->ref.group, "admissionregistration.k8s.io"))
        return;
    JSON_EACH (webhook, json_at(body, "webhooks")) {
        const Json *twin = json_find(json_at(live, "webhooks"), "name", json_text(webhook, "name"));
        if (json_text_is(webhook, "Ignore", "failurePolicy") &&
            json_text_is(twin, "Fail", "failurePolicy"))
            json_set_text(webhook, "failurePolicy", "Fail");
    }
}

Json *yielding_body(const Target *target, const Object *object, const Json *live, YieldMode mode,
                    Error *err)
{
    AUTO(Json) body = json_copy(object->body);
    body_normalise(body);
    release_mark(&target->release, body);
    if (!live)
        return TAKE(body);
    yield_ca_bundles(body, live, mode);
    if (json_at(body, "aggregationRule") && json_at(body, "rules"))
        json_set(body, "rules", json_copy(json_at(live, "rules")));
    if (!yield_replicas(target, object, body, live, err))
        return NULL;
    if (mode == YIELD_ON_DRIFT)
        yield_failure_policies(object, body, live);
    placeholders_yield(body, live, &object->cleared);
    yield_noted(object, body, live);
    return TAKE(body);
}
