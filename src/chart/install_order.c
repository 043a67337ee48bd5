#include "keelson/chart/manifest.h"

/* What others depend on comes first. Any other kind follows these, by name. */
static const char *const kinds[] = {
    "PriorityClass",
    "Namespace",
    "NetworkPolicy",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "PodDisruptionBudget",
    "ServiceAccount",
    "Secret",
    "SecretList",
    "ConfigMap",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleList",
    "ClusterRoleBinding",
    "ClusterRoleBindingList",
    "Role",
    "RoleList",
    "RoleBinding",
    "RoleBindingList",
    "Service",
    "DaemonSet",
    "Pod",
    "ReplicationController",
    "ReplicaSet",
    "Deployment",
    "HorizontalPodAutoscaler",
    "StatefulSet",
    "Job",
    "CronJob",
    "IngressClass",
    "Ingress",
    "APIService",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
};

typedef struct {
    size_t rank;
    size_t position;
    Document document;
} Ranked;

static size_t rank_of(const char *kind)
{
    size_t rank = 0;
    while (rank < LENGTH(kinds) && strcmp(kinds[rank], kind) != 0)
        rank++;
    return rank;
}

static int compare(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    int by_name = strcmp(a->document.kind, b->document.kind);
    return by_name ? by_name : (a->position > b->position) - (a->position < b->position);
}

void manifest_sort(Documents *documents)
{
    Ranked *ranked = memory_resize(NULL, documents->count, sizeof *ranked);
    for (size_t i = 0; i < documents->count; i++)
        ranked[i] = (Ranked){rank_of(documents->items[i].kind), i, documents->items[i]};
    qsort(ranked, documents->count, sizeof *ranked, compare);
    for (size_t i = 0; i < documents->count; i++)
        documents->items[i] = ranked[i].document;
    free(ranked);
}
