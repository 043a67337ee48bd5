#include "keelson/object/readiness_rules.h"

#include "keelson/object/ref.h"

typedef Readiness Rule(const Json *object, Buffer *cause);

/* A count in the status that has to reach the wanted one. */
typedef struct {
    const char *field;
    const char *words;
} Count;

static const Json *condition(const Json *object, const char *type, const char *status)
{
    const Json *found = json_find(json_at(object, "status", "conditions"), "type", type);
    return json_text_is(found, status, "status") ? found : NULL;
}

/* Of a condition. A generation of 0 is a field that nobody fills. */
static bool is_outdated(const Json *object, const Json *found)
{
    int64_t observed = json_integer(found, "observedGeneration");
    return observed > 0 && observed < json_integer(object, "metadata", "generation");
}

static Readiness because_of(const Json *found, Readiness readiness, Buffer *cause)
{
    buffer_printf(cause, "%s is %s", json_text(found, "type"), json_text(found, "status"));
    const char *words = json_text(found, *json_text(found, "message") ? "message" : "reason");
    if (*words)
        buffer_printf(cause, ": %s", words);
    return readiness;
}

static Readiness waiting(Buffer *cause, const char *words)
{
    buffer_append_text(cause, words);
    return READINESS_PROGRESSING;
}

static Readiness reaches(const Json *object, int64_t wanted, const Count *counts, size_t length,
                         Buffer *cause)
{
    for (size_t i = 0; i < length; i++) {
        int64_t count = json_integer(object, "status", counts[i].field);
        if (count < wanted) {
            buffer_printf(cause, "%lld of %lld %s", (long long)count, (long long)wanted,
                          counts[i].words);
            return READINESS_PROGRESSING;
        }
    }
    return READINESS_READY;
}

static int64_t replicas_of(const Json *object)
{
    return json_at(object, "spec", "replicas") ? json_integer(object, "spec", "replicas") : 1;
}

static const Count serving[] = {{"readyReplicas", "replicas are ready"},
                                {"availableReplicas", "replicas are available"}};

static Readiness replica_set(const Json *object, Buffer *cause)
{
    if (json_integer(object, "status", "replicas") > replicas_of(object))
        return waiting(cause, "old replicas are still running");
    return reaches(object, replicas_of(object), serving, LENGTH(serving), cause);
}

static Readiness deployment(const Json *object, Buffer *cause)
{
    static const Count updated = {"updatedReplicas", "replicas are updated"};
    const Json *stuck = condition(object, "Progressing", "False");
    if (json_text_is(stuck, "ProgressDeadlineExceeded", "reason"))
        return because_of(stuck, READINESS_FAILED, cause);
    /* A paused one rolls nothing out, so the pods that it has are all that can be waited for. */
    if (json_is_true(object, "spec", "paused"))
        return reaches(object, json_integer(object, "status", "replicas"), serving, LENGTH(serving),
                       cause);
    if (reaches(object, replicas_of(object), &updated, 1, cause) != READINESS_READY)
        return READINESS_PROGRESSING;
    return replica_set(object, cause);
}

static Readiness stateful_set(const Json *object, Buffer *cause)
{
    static const Count updated = {"updatedReplicas", "replicas are updated"};
    const Json *strategy = json_at(object, "spec", "updateStrategy");
    size_t counted = json_integer(object, "spec", "minReadySeconds") ? LENGTH(serving) : 1;
    if (reaches(object, replicas_of(object), serving, counted, cause) != READINESS_READY)
        return READINESS_PROGRESSING;
    if (json_integer(object, "status", "replicas") > replicas_of(object))
        return waiting(cause, "old replicas are still running");
    if (json_text_is(strategy, "OnDelete", "type"))
        return READINESS_READY;
    return reaches(object,
                   replicas_of(object) - json_integer(strategy, "rollingUpdate", "partition"),
                   &updated, 1, cause);
}

static Readiness daemon_set(const Json *object, Buffer *cause)
{
    static const Count counts[] = {{"numberReady", "pods are ready"},
                                   {"numberAvailable", "pods are available"},
                                   {"updatedNumberScheduled", "pods are updated"}};
    if (!json_at(object, "status", "observedGeneration"))
        return waiting(cause, "its controller has not seen it yet");
    bool rolls = !json_text_is(object, "OnDelete", "spec", "updateStrategy", "type");
    return reaches(object, json_integer(object, "status", "desiredNumberScheduled"), counts,
                   LENGTH(counts) - !rolls, cause);
}

static Readiness job(const Json *object, Buffer *cause)
{
    if (condition(object, "Failed", "True"))
        return because_of(condition(object, "Failed", "True"), READINESS_FAILED, cause);
    return condition(object, "Complete", "True") ? READINESS_READY
                                                 : waiting(cause, "it has not completed");
}

static Readiness job_unless_suspended(const Json *object, Buffer *cause)
{
    return json_is_true(object, "spec", "suspend") ? READINESS_READY : job(object, cause);
}

static Readiness pod_run(const Json *object, Buffer *cause)
{
    const char *phase = json_text(object, "status", "phase");
    if (text_equal(phase, "Succeeded"))
        return READINESS_READY;
    buffer_printf(cause, "its phase is %s", phase);
    return text_equal(phase, "Failed") ? READINESS_FAILED : READINESS_PROGRESSING;
}

static Readiness pod(const Json *object, Buffer *cause)
{
    return condition(object, "Ready", "True") ? READINESS_READY : pod_run(object, cause);
}

static Readiness claim(const Json *object, Buffer *cause)
{
    return json_text_is(object, "Bound", "status", "phase") ? READINESS_READY
                                                            : waiting(cause, "it is not bound");
}

static Readiness service(const Json *object, Buffer *cause)
{
    bool lacks_address = json_text_is(object, "LoadBalancer", "spec", "type") &&
                         !*json_text(object, "spec", "clusterIP");
    return lacks_address ? waiting(cause, "it has no cluster IP") : READINESS_READY;
}

static Readiness by_conditions(const Json *object, Buffer *cause)
{
    static const struct {
        const char *type;
        const char *status;
        Readiness readiness;
    } signs[] = {
        {"Stalled", "True", READINESS_FAILED},
        {"Reconciling", "True", READINESS_PROGRESSING},
        {"Ready", "False", READINESS_PROGRESSING},
        {"Ready", "Unknown", READINESS_PROGRESSING},
    };
    if (is_outdated(object, json_find(json_at(object, "status", "conditions"), "type", "Ready")))
        return waiting(cause, "its controller has not seen the latest change");
    for (size_t i = 0; i < LENGTH(signs); i++) {
        const Json *found = condition(object, signs[i].type, signs[i].status);
        if (found)
            return because_of(
                found, is_outdated(object, found) ? READINESS_PROGRESSING : signs[i].readiness,
                cause);
    }
    return READINESS_READY;
}

static const struct {
    const char *group;
    const char *kind;
    Rule *rule;
    Rule *hook_rule;
} rules[] = {
    {"apps", "Deployment", deployment, NULL},
    {"apps", "StatefulSet", stateful_set, NULL},
    {"apps", "DaemonSet", daemon_set, NULL},
    {"apps", "ReplicaSet", replica_set, NULL},
    {"", "ReplicationController", replica_set, NULL},
    {"batch", "Job", job_unless_suspended, job},
    {"", "Pod", pod, pod_run},
    {"", "PersistentVolumeClaim", claim, NULL},
    {"", "Service", service, NULL},
};

/* NULL for a kind that does not run to an end. */
static Rule *hook_rule_for(const Json *object)
{
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (rules[i].hook_rule && object_is(object, rules[i].group, rules[i].kind))
            return rules[i].hook_rule;
    return NULL;
}

/* A Job that has ended keeps its result while its time to live removes it. */
static Readiness being_deleted(const Json *object, Buffer *cause)
{
    Rule *rule = hook_rule_for(object);
    Readiness readiness = rule ? rule(object, cause) : READINESS_PROGRESSING;
    if (readiness != READINESS_PROGRESSING)
        return readiness;
    return waiting(cause, rule ? ", and it is being deleted" : "it is being deleted");
}

Readiness readiness_of(const Json *object, Buffer *cause)
{
    const Json *observed = json_at(object, "status", "observedGeneration");
    if (json_at(object, "metadata", "deletionTimestamp"))
        return being_deleted(object, cause);
    if (json_type(observed) == JSON_NUMBER &&
        json_as_integer(observed) < json_integer(object, "metadata", "generation"))
        return waiting(cause, "its controller has not seen the latest change");
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (object_is(object, rules[i].group, rules[i].kind))
            return rules[i].rule(object, cause);
    return by_conditions(object, cause);
}

Readiness readiness_of_hook(const Json *object, Buffer *cause)
{
    Rule *rule = hook_rule_for(object);
    return rule ? rule(object, cause) : READINESS_READY;
}

bool readiness_runs_to_end(const Json *object)
{
    return hook_rule_for(object) != NULL;
}

bool readiness_is_watched(const Json *object)
{
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (object_is(object, rules[i].group, rules[i].kind))
            return rules[i].rule != service;
    return false;
}

bool readiness_is_outage(const Json *object)
{
    const Json *status = json_at(object, "status");
    if (object_is(object, "apps", "DaemonSet"))
        return !json_integer(status, "numberAvailable") &&
               (json_integer(status, "desiredNumberScheduled") ||
                !json_at(status, "observedGeneration"));
    if (object_is(object, "", "Pod"))
        return true;
    bool has_replicas = readiness_is_watched(object) && json_at(object, "spec", "replicas");
    return has_replicas && replicas_of(object) && !json_integer(status, "availableReplicas");
}

bool readiness_awaits_person(const Json *object)
{
    return (object_is(object, "apps", "StatefulSet") || object_is(object, "apps", "DaemonSet")) &&
           json_text_is(object, "OnDelete", "spec", "updateStrategy", "type");
}
