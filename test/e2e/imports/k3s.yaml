apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: proxy, namespace: kube-system}
spec:
  repo: https://charts.example.test
  chart: proxy
  version: 3.1.0
  targetNamespace: edge
  createNamespace: true
  authSecret: {name: proxy-login}
  repoCAConfigMap: {name: proxy-authority}
  jobImage: example.test/helm:1
  valuesContent: |
    replicas: 2
  valuesSecrets:
    - {name: proxy-values, keys: [keys.yaml]}
  set:
    image.tag: "12"
    metrics.enabled: "true"
    port: 8443
    labels.example\.test/tier: edge
    hosts[0]: a.example.test
---
apiVersion: helm.cattle.io/v1
kind: HelmChartConfig
metadata: {name: proxy, namespace: kube-system}
spec:
  failurePolicy: abort
  valuesContent: |
    replicas: 4
