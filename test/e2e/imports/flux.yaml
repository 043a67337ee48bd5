apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: shop, namespace: flux-system}
spec:
  url: https://charts.example.test/stable
  interval: 5m
  provider: generic
  passCredentials: true
  secretRef: {name: shop-login}
  certSecretRef: {name: shop-authority}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: apps
  labels: {team: shop, kustomize.toolkit.fluxcd.io/name: apps}
spec:
  interval: 5m
  timeout: 90s
  targetNamespace: shop
  serviceAccountName: deployer
  chart:
    spec:
      chart: storefront
      version: "1.10"
      valuesFiles: [values-production.yaml]
      sourceRef: {kind: HelmRepository, name: shop, namespace: flux-system}
  dependsOn:
    - {name: cache, readyExpr: "true"}
  install: {createNamespace: true, disableWait: true, disableHooks: true}
  upgrade:
    crds: CreateReplace
    disableWait: true
    force: true
    remediation: {retries: 3}
  test: {enable: true}
  driftDetection:
    mode: warn
    ignore:
      - {paths: [/spec/replicas], target: {kind: Deployment}}
      - {paths: [/data], target: {labelSelector: tuned=yes}}
  valuesFrom:
    - {kind: Secret, name: web-values, valuesKey: production.yaml, optional: true}
  values:
    replicas: 3
    title: Café
  postRenderers:
    - kustomize:
        images:
          - {name: web, newTag: "2"}
        patches:
          - target: {kind: Deployment, version: v1, name: web}
            patch: '[{"op": "remove", "path": "/spec/replicas"}]'
          - target: {kind: Service}
            patch: |
              apiVersion: v1
              kind: Service
              metadata: {name: any, labels: {tier: front}}
          - target: {kind: Deployment}
            patch: |
              spec: {template: {spec: {containers: [{name: web, tty: true}]}}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: cache, namespace: apps}
spec:
  url: oci://registry.example.test/charts/cache
  insecure: true
  ref: {semver: 2.x}
  layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: cache, namespace: apps}
spec:
  chartRef: {kind: OCIRepository, name: cache}
  values: {resources: null}
