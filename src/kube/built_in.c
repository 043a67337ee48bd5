/* The minors are those of the lifecycle marks in k8s.io/api. A beta that is off by default is not
 * listed. */
#include "built_in.h"

#include <ctype.h>

#define WEBHOOKS "!MutatingWebhookConfiguration !ValidatingWebhookConfiguration"
#define REVIEWS                                                                  \
    "LocalSubjectAccessReview !SelfSubjectAccessReview !SelfSubjectRulesReview " \
    "!SubjectAccessReview"
#define FLOWS "!FlowSchema !PriorityLevelConfiguration"
#define ROLES "!ClusterRole !ClusterRoleBinding Role RoleBinding"
#define STORAGE "!CSIDriver !CSINode !StorageClass !VolumeAttachment"
#define WORKLOADS "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"

/* Within a group, the preferred version comes first. */
static const BuiltInApi apis[] = {
    {"v1",
     "Binding !ComponentStatus ConfigMap Endpoints Event LimitRange !Namespace !Node "
     "!PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota "
     "Secret Service ServiceAccount",
     0, 0, 0},
    {"admissionregistration.k8s.io/v1", WEBHOOKS, 16, 0, 0},
    {"admissionregistration.k8s.io/v1",
     "!ValidatingAdmissionPolicy !ValidatingAdmissionPolicyBinding", 30, 0, 0},
    {"admissionregistration.k8s.io/v1", "!MutatingAdmissionPolicy !MutatingAdmissionPolicyBinding",
     36, 0, 0},
    {"admissionregistration.k8s.io/v1beta1", WEBHOOKS, 9, 16, 22},
    {"apiextensions.k8s.io/v1", "!CustomResourceDefinition", 16, 0, 0},
    {"apiextensions.k8s.io/v1beta1", "!CustomResourceDefinition", 7, 16, 22},
    {"apiregistration.k8s.io/v1", "!APIService", 10, 0, 0},
    {"apiregistration.k8s.io/v1beta1", "!APIService", 7, 19, 22},
    {"apps/v1", WORKLOADS, 9, 0, 0},
    {"apps/v1beta2", WORKLOADS, 8, 9, 16},
    {"apps/v1beta1", "ControllerRevision Deployment StatefulSet", 5, 8, 16},
    {"authentication.k8s.io/v1", "!TokenReview", 6, 0, 0},
    {"authentication.k8s.io/v1", "!SelfSubjectReview", 28, 0, 0},
    {"authorization.k8s.io/v1", REVIEWS, 6, 0, 0},
    {"autoscaling/v2", "HorizontalPodAutoscaler", 23, 0, 0},
    {"autoscaling/v1", "HorizontalPodAutoscaler", 2, 0, 0},
    {"autoscaling/v2beta2", "HorizontalPodAutoscaler", 12, 23, 26},
    {"autoscaling/v2beta1", "HorizontalPodAutoscaler", 8, 22, 25},
    {"batch/v1", "Job", 2, 0, 0},
    {"batch/v1", "CronJob", 21, 0, 0},
    {"batch/v1beta1", "CronJob", 8, 21, 25},
    {"certificates.k8s.io/v1", "!CertificateSigningRequest", 19, 0, 0},
    {"certificates.k8s.io/v1", "!ClusterTrustBundle PodCertificateRequest", 37, 0, 0},
    {"certificates.k8s.io/v1beta1", "!CertificateSigningRequest", 12, 19, 22},
    {"coordination.k8s.io/v1", "Lease", 14, 0, 0},
    {"coordination.k8s.io/v1beta1", "Lease", 12, 19, 22},
    {"discovery.k8s.io/v1", "EndpointSlice", 21, 0, 0},
    {"discovery.k8s.io/v1beta1", "EndpointSlice", 16, 21, 25},
    {"events.k8s.io/v1", "Event", 19, 0, 0},
    {"events.k8s.io/v1beta1", "Event", 8, 22, 25},
    {"extensions/v1beta1", "Ingress", 1, 14, 22},
    {"extensions/v1beta1", "DaemonSet Deployment NetworkPolicy !PodSecurityPolicy ReplicaSet", 1, 8,
     16},
    {"flowcontrol.apiserver.k8s.io/v1", FLOWS, 29, 0, 0},
    {"flowcontrol.apiserver.k8s.io/v1beta3", FLOWS, 26, 29, 32},
    {"flowcontrol.apiserver.k8s.io/v1beta2", FLOWS, 23, 26, 29},
    {"flowcontrol.apiserver.k8s.io/v1beta1", FLOWS, 20, 23, 26},
    {"networking.k8s.io/v1", "NetworkPolicy", 7, 0, 0},
    {"networking.k8s.io/v1", "Ingress !IngressClass", 19, 0, 0},
    {"networking.k8s.io/v1", "!IPAddress !ServiceCIDR", 33, 0, 0},
    {"networking.k8s.io/v1beta1", "Ingress !IngressClass", 14, 19, 22},
    {"node.k8s.io/v1", "!RuntimeClass", 20, 0, 0},
    {"node.k8s.io/v1beta1", "!RuntimeClass", 13, 22, 25},
    {"policy/v1", "PodDisruptionBudget", 21, 0, 0},
    {"policy/v1beta1", "PodDisruptionBudget !PodSecurityPolicy", 5, 21, 25},
    {"rbac.authorization.k8s.io/v1", ROLES, 8, 0, 0},
    {"rbac.authorization.k8s.io/v1beta1", ROLES, 6, 17, 22},
    {"resource.k8s.io/v1", "!DeviceClass ResourceClaim ResourceClaimTemplate !ResourceSlice", 34, 0,
     0},
    {"resource.k8s.io/v1", "!DeviceTaintRule", 37, 0, 0},
    {"scheduling.k8s.io/v1", "!PriorityClass", 14, 0, 0},
    {"scheduling.k8s.io/v1beta1", "!PriorityClass", 11, 14, 22},
    {"storage.k8s.io/v1", STORAGE, 18, 0, 0},
    {"storage.k8s.io/v1", "CSIStorageCapacity", 24, 0, 0},
    {"storage.k8s.io/v1", "!VolumeAttributesClass", 34, 0, 0},
    {"storage.k8s.io/v1beta1", STORAGE, 4, 19, 22},
    {"storage.k8s.io/v1beta1", "CSIStorageCapacity", 21, 24, 27},
    {"storagemigration.k8s.io/v1", "!StorageVersionMigration", 37, 0, 0},
};

static char *plural_of(const char *kind)
{
    size_t length = strlen(kind);
    bool ends_in_y = text_ends_with(kind, "y");
    const char *ending = ends_in_y ? "ies" : text_ends_with(kind, "s") ? "es" : "s";
    char *plural = text_format("%.*s%s", (int)length - ends_in_y, kind,
                               text_equal(kind, "Endpoints") ? "" : ending);
    for (char *at = plural; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return plural;
}

static void list_kinds(const BuiltInApi *api, KubeResources *resources)
{
    SCOPED(TextList) kinds = {0};
    text_list_split(&kinds, api->kinds, ' ');
    VECTOR_EACH (word, &kinds) {
        const char *kind = *word + (**word == '!');
        VECTOR_PUSH(resources, (KubeResource){.api_version = text_copy(api->api_version),
                                              .kind = text_copy(kind),
                                              .plural = plural_of(kind),
                                              .namespaced = **word != '!',
                                              .is_deletable = true});
    }
}

void built_in_list(int minor, KubeResources *resources)
{
    for (size_t i = 0; i < LENGTH(apis); i++)
        if (apis[i].introduced <= minor && (!apis[i].removed || minor < apis[i].removed))
            list_kinds(&apis[i], resources);
}

const BuiltInApi *built_in_find(const char *api_version, const char *kind, const char *plural,
                                KubeResource *resource)
{
    const BuiltInApi *found = NULL;
    for (size_t i = 0; !found && i < LENGTH(apis); i++) {
        KubeResources kinds = {0};
        if (text_equal(apis[i].api_version, api_version))
            list_kinds(&apis[i], &kinds);
        VECTOR_EACH (row, &kinds) {
            if (!(kind ? text_equal(row->kind, kind) : text_equal(row->plural, plural)))
                continue;
            found = &apis[i];
            *resource = TAKE(*row);
        }
        kube_resources_clear(&kinds);
    }
    return found;
}

bool built_in_has_group(const char *group)
{
    size_t length = strlen(group);
    for (size_t i = 0; i < LENGTH(apis); i++)
        if (!length ||
            (text_starts_with(apis[i].api_version, group) && apis[i].api_version[length] == '/'))
            return true;
    return false;
}
