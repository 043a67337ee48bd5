# Turns on every part of charts/keelson, for the namespace ops.
image:
  repository: registry.example.test/keelson
  tag: unused
  digest: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  pullSecrets: [login]
replicas: 2
trustedNamespaces: [ops]
sharedNamespaces: [ops, crds]
allowedRepositories: ["https://charts.example.test/", "oci://registry.example.test/"]
selector: shard in (a, b)
workers: 2
logLevel: debug
extraArgs: [--lease-name=ab]
commonLabels: {team: platform}
podLabels: {tier: control}
podAnnotations: {note: "1"}
nodeSelector: {pool: system}
tolerations: [{key: system, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: spot, operator: DoesNotExist}]}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
priorityClassName: system-cluster-critical
extraEnv: [{name: HTTPS_PROXY, value: "http://proxy.example.test:3128"}]
extraVolumes: [{name: authorities, configMap: {name: authorities}}]
extraVolumeMounts: [{name: authorities, mountPath: /etc/ssl/certs}]
networkPolicy:
  enabled: true
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  egress: [{ports: [{protocol: TCP, port: 443}]}]
serviceMonitor: {enabled: true, labels: {release: monitoring}}
prometheusRule: {enabled: true, labels: {release: monitoring}}
dashboard: {enabled: true}
