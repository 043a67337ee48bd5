#include "keelson/changes/finalizers.h"

#define KINDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A kind belongs here only if all that its finalizer removes comes back with the object. */
static const struct {
    const char *group;
    const char *const *kinds; /* NULL for all of the group */
} tidying[] = {
    /* KEDA stops its scaling loop or its emitter, and updates its metrics. */
    {"keda.sh",
     KINDS("ScaledObject", "ScaledJob", "TriggerAuthentication", "ClusterTriggerAuthentication")},
    {"eventing.keda.sh", KINDS("CloudEventSource", "ClusterCloudEventSource")},

    /* A class waits for its Gateways. For the rest, an implementation takes down the routing that
     * it made from the object. */
    {"gateway.networking.k8s.io",
     KINDS("GatewayClass", "Gateway", "ListenerSet", "HTTPRoute", "GRPCRoute", "TCPRoute",
           "TLSRoute", "UDPRoute", "ReferenceGrant", "BackendTLSPolicy")},
    /* The targets are deregistered and their security group rules revoked. The group stays. */
    {"elbv2.k8s.aws", KINDS("TargetGroupBinding")},

    /* At most the cluster's copy of a secret goes, and a store only waits for its PushSecrets. A
     * PushSecret itself may delete the secret at the provider. */
    {"external-secrets.io", KINDS("ExternalSecret", "SecretStore", "ClusterSecretStore")},
    /* The operator drops its caches and stops listening to Vault, where nothing changes. */
    {"secrets.hashicorp.com", KINDS("VaultStaticSecret")},

    /* What the object defines is taken out of Grafana. A GrafanaFolder takes along whatever people
     * have put in it, and a GrafanaServiceAccount its tokens. */
    {"grafana.integreatly.org",
     KINDS("GrafanaDashboard", "GrafanaLibraryPanel", "GrafanaDatasource", "GrafanaAlertRuleGroup",
           "GrafanaContactPoint", "GrafanaMuteTiming", "GrafanaNotificationPolicy",
           "GrafanaNotificationTemplate")},
    /* Rules leave the generated configuration, and these two servers, which store nothing, release
     * the objects that were made for them. A VMUser's Secret may hold a generated password. */
    {"operator.victoriametrics.com", KINDS("VMRule", "VMAlert", "VMAuth")},
    /* The cluster roles and bindings that the operator made for the collector are deleted. */
    {"opentelemetry.io", KINDS("OpenTelemetryCollector")},

    /* Flux deletes the artifact that it downloaded. */
    {"source.toolkit.fluxcd.io",
     KINDS("GitRepository", "OCIRepository", "HelmRepository", "HelmChart", "Bucket")},
    /* Nothing outside the controller's own memory changes. */
    {"image.toolkit.fluxcd.io", KINDS("ImageRepository", "ImagePolicy", "ImageUpdateAutomation")},
    {"notification.toolkit.fluxcd.io", KINDS("Alert", "Provider", "Receiver")},

    /* Gatekeeper unloads the constraint. Each ConstraintTemplate adds a kind to this group. */
    {"constraints.gatekeeper.sh", NULL},
};

static bool has_kind(const char *const *kinds, const char *kind)
{
    for (; *kinds; kinds++)
        if (text_equal(*kinds, kind))
            return true;
    return false;
}

bool finalizer_only_tidies(const ObjectRef *ref)
{
    for (size_t i = 0; i < LENGTH(tidying); i++)
        if (text_equal(ref->group, tidying[i].group))
            return !tidying[i].kinds || has_kind(tidying[i].kinds, ref->kind);
    return false;
}
