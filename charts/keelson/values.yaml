image:
  # hack/release sets this, in the chart that it pushes, to the image that it pushed.
  repository: localhost/keelson
  # Empty means the chart's appVersion. A digest wins over the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# One pod leads, and the others stand by.
replicas: 1
# Made only for more than one replica.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Whoever can write a ChartRelease in one of these is a cluster admin. Empty means Keelson's own
# namespace, or none without rbac.clusterAdmin; ["*"] means all.
trustedNamespaces: []
# Releases in any namespace may depend on the releases in these. To depend on any other, a release's
# service account needs the right to get it.
sharedNamespaces: []
# The URL prefixes that releases acting as a service account may fetch charts from.
allowedRepositories: []
# The API servers, as URLs, that the kubeconfigs of such releases may name.
allowedClusters: []
# A label selector for the ChartReleases that this installation reconciles. Empty means all.
selector: ""
workers: 4
logLevel: info
extraArgs: []
# Who is told when a release fails, is held, turns unhealthy or recovers. Each URL is in a Secret of
# Keelson's namespace. For example:
#   - {type: slack, urlSecret: {name: slack, key: url}, severity: warning, namespaces: [shop]}
notices: []

crd:
  # Whether this release holds the ChartRelease CRD: Always, Never, or IfUnclaimed, which leaves
  # alone one that kubectl or another release installed.
  install: IfUnclaimed

guard:
  # Refuse to delete a CRD that a ChartRelease owns.
  enabled: true

rbac:
  # Without this, Keelson has only what the daemon needs, and every release acts as a service account.
  clusterAdmin: true
  # Add ChartReleases to Kubernetes' own roles: reading to `view`, writing to `edit` and `admin`.
  # ChartReleases hold inline values, and `view` may not read Secrets.
  aggregateToView: false
  aggregateToEdit: false

# The daemon keeps its renderers within the memory limit.
resources:
  requests:
    cpu: 50m
    memory: 64Mi
  limits:
    memory: 128Mi

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

commonLabels: {}
podLabels: {}
podAnnotations: {}
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
# Empty means that replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

networkPolicy:
  enabled: true
  # The peers that may read /metrics, besides Keelson's own namespace.
  metricsFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
    - namespaceSelector:
        matchLabels:
          metrics: enabled
  # Egress rules, which have to allow DNS, the API server and repositories. Empty means no limit.
  egress: []

# For releases whose chart is one of Flux's artifacts.
flux:
  # Let Keelson reach the artifact servers, through Flux's NetworkPolicy and through the one above.
  networkPolicy: false
  namespace: flux-system

# These two need the Prometheus operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
