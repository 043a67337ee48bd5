#include "keelson/cluster/diagnosis.h"

#include <stdlib.h>

#include "keelson/kube/list.h"
#include "keelson/object/readiness_rules.h"
#include "keelson/object/ref.h"

#define ANNOTATION_REVISION "deployment.kubernetes.io/revision"
#define ANNOTATION_SELECTED_NODE "volume.kubernetes.io/selected-node"
#define BINDS_LATE "WaitForFirstConsumer"

enum {
    PAGE_SIZE = 50,
    LIST_LIMIT = 500, /* how many pods, ReplicaSets or events are looked through */
    WORDS_LIMIT = 400,
};

static const Json *true_condition(const Json *object, const char *type)
{
    const Json *found = json_find(json_at(object, "status", "conditions"), "type", type);
    return json_text_is(found, "True", "status") ? found : NULL;
}

static char *quote(const Json *teller)
{
    AUTO(char) words = text_printable(json_text(teller, "message"), WORDS_LIMIT);
    return text_format("%s: %s", json_text(teller, "reason"), words);
}

static const char *time_of_event(const Json *event)
{
    if (json_at(event, "series"))
        return json_text(event, "series", "lastObservedTime");
    return json_text(event, *json_text(event, "lastTimestamp") ? "lastTimestamp" : "eventTime");
}

/* `which` is a field selector. */
static Json *latest_event(Kube *kube, const Json *object, const char *which)
{
    AUTO(char) path = kube_path("v1", "events", json_text(object, "metadata", "namespace"), NULL);
    AUTO(char) selector =
        text_format("involvedObject.uid=%s,%s", json_text(object, "metadata", "uid"), which);
    kube_path_add(&path, "fieldSelector", selector);
    SCOPED(KubeList) events = {.kube = kube, .path = path};
    Json *latest = NULL;
    size_t count = 0;
    for (Json *event; count++ < LIST_LIMIT && (event = kube_list_next(&events));) {
        if (strcmp(time_of_event(event), time_of_event(latest)) < 0)
            continue;
        json_free(latest);
        latest = json_copy(event);
    }
    return latest;
}

/* A pod's conditions tell whether it still cannot be scheduled, and its events do not. */
static char *latest_warning(Kube *kube, const Json *object)
{
    AUTO(Json) event = latest_event(kube, object, "type=Warning,reason!=FailedScheduling");
    return event ? quote(event) : NULL;
}

/* The labels only narrow the list; owner references say what belongs to the owner. */
static char *path_of_selected(const Json *owner, const char *api_version, const char *plural)
{
    const Json *selector = json_at(owner, "spec", "selector");
    SCOPED(Buffer) labels = {0};
    JSON_EACH (label,
               json_at(selector, "matchLabels") ? json_at(selector, "matchLabels") : selector)
        if (json_type(label) == JSON_STRING)
            buffer_printf(&labels, "%s%s=%s", labels.length ? "," : "", json_key(label),
                          json_as_text(label));
    char *path = kube_path(api_version, plural, json_text(owner, "metadata", "namespace"), NULL);
    kube_path_add(&path, "labelSelector", buffer_text(&labels));
    return path;
}

static bool belongs_to(const Json *object, const Json *owner)
{
    return json_find(json_at(object, "metadata", "ownerReferences"), "uid",
                     json_text(owner, "metadata", "uid"));
}

/* Of two with the same rank the newer is taken. One with a rank below 0 never is. */
typedef long Rank(const Json *object);

static Json *pick_dependent(Kube *kube, const Json *owner, const char *path, Rank *rank)
{
    SCOPED(KubeList) list = {.kube = kube, .path = path, .page_size = PAGE_SIZE};
    Json *best = NULL;
    long best_rank = 0;
    size_t count = 0;
    for (Json *item; count++ < LIST_LIMIT && (item = kube_list_next(&list));) {
        long item_rank = belongs_to(item, owner) ? rank(item) : -1;
        bool is_newer = strcmp(json_text(item, "metadata", "creationTimestamp"),
                               json_text(best, "metadata", "creationTimestamp")) > 0;
        if (item_rank < best_rank || (item_rank == best_rank && !is_newer))
            continue;
        json_free(best);
        best = json_copy(item);
        best_rank = item_rank;
    }
    return best;
}

static long rank_replica_set(const Json *replica_set)
{
    return strtol(json_text(replica_set, "metadata", "annotations", ANNOTATION_REVISION), NULL, 10);
}

static long rank_pod(const Json *pod)
{
    if (true_condition(pod, "Ready") || json_text_is(pod, "Succeeded", "status", "phase"))
        return -1;
    AUTO(char) cause = pod_cause(pod);
    return 2 * (cause != NULL) + !json_at(pod, "metadata", "deletionTimestamp");
}

static char *diagnose_pod(Kube *kube, const Json *pod)
{
    char *cause = pod_cause(pod);
    return cause ? cause : latest_warning(kube, pod);
}

/* Of a pod that cannot be created, only a ReplicaSet tells in its status. */
static char *diagnose_workload(Kube *kube, const Json *workload)
{
    if (true_condition(workload, "ReplicaFailure"))
        return quote(true_condition(workload, "ReplicaFailure"));
    AUTO(char) path = path_of_selected(workload, "v1", "pods");
    AUTO(Json) pod = pick_dependent(kube, workload, path, rank_pod);
    if (!pod) {
        AUTO(Json) event = latest_event(kube, workload, "reason=FailedCreate");
        return event ? quote(event) : NULL;
    }
    AUTO(char) cause = diagnose_pod(kube, pod);
    return cause ? text_format("pod %s: %s", json_text(pod, "metadata", "name"), cause) : NULL;
}

static char *diagnose_deployment(Kube *kube, const Json *deployment)
{
    AUTO(char) path = path_of_selected(deployment, "apps/v1", "replicasets");
    AUTO(Json) newest = pick_dependent(kube, deployment, path, rank_replica_set);
    char *cause = newest ? diagnose_workload(kube, newest) : NULL;
    const Json *failure = true_condition(deployment, "ReplicaFailure");
    return !cause && failure ? quote(failure) : cause;
}

static const struct {
    const char *group;
    const char *kind;
    char *(*diagnose)(Kube *kube, const Json *live);
} kinds[] = {
    {"apps", "Deployment", diagnose_deployment},
    {"apps", "StatefulSet", diagnose_workload},
    {"apps", "DaemonSet", diagnose_workload},
    {"apps", "ReplicaSet", diagnose_workload},
    {"", "ReplicationController", diagnose_workload},
    {"batch", "Job", diagnose_workload},
    {"", "Pod", diagnose_pod},
    {"", "PersistentVolumeClaim", latest_warning},
};

char *diagnosis_find_cause(Kube *kube, const Json *live)
{
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (object_is(live, kinds[i].group, kinds[i].kind))
            return kinds[i].diagnose(kube, live);
    return NULL;
}

static bool list_dependents(Kube *kube, const Json *owner, const char *path, Json *found,
                            Error *err)
{
    SCOPED(KubeList) list = {.kube = kube, .path = path, .page_size = PAGE_SIZE};
    for (Json *item; (item = kube_list_next(&list));)
        if (belongs_to(item, owner))
            json_append(found, json_copy(item));
    return kube_list_finish(&list, err);
}

bool diagnosis_list_pods(Kube *kube, const Json *live, Json *pods, Error *err)
{
    AUTO(Json) owners = json_array();
    AUTO(char) replica_sets = path_of_selected(live, "apps/v1", "replicasets");
    if (object_is(live, "", "Pod"))
        json_append(pods, json_copy(live));
    if (object_is(live, "apps", "Deployment") &&
        !list_dependents(kube, live, replica_sets, owners, err))
        return false;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (kinds[i].diagnose == diagnose_workload &&
            object_is(live, kinds[i].group, kinds[i].kind))
            json_append(owners, json_copy(live));
    JSON_EACH (owner, owners) {
        AUTO(char) path = path_of_selected(owner, "v1", "pods");
        if (!list_dependents(kube, owner, path, pods, err))
            return false;
    }
    return true;
}

/* A tenant can seldom read StorageClasses, but can read the event that says the same. */
bool diagnosis_awaits_consumer(Kube *kube, const Json *live)
{
    const char *class_name = json_text(live, "spec", "storageClassName");
    if (!object_is(live, "", "PersistentVolumeClaim") || !*class_name ||
        *json_text(live, "spec", "volumeName") || json_at(live, "metadata", "deletionTimestamp") ||
        json_at(live, "metadata", "annotations", ANNOTATION_SELECTED_NODE))
        return false;
    AUTO(char) path = kube_path("storage.k8s.io/v1", "storageclasses", NULL, class_name);
    AUTO(Json) storage_class = kube_get(kube, path, 0, NULL);
    if (storage_class)
        return json_text_is(storage_class, BINDS_LATE, "volumeBindingMode");
    return kube_succeeded(latest_event(kube, live, "reason=" BINDS_LATE));
}
