# Written by hack/manifests from charts/keelson. Apply namespace.yaml and the CRD first.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: keelson
  namespace: "keelson-system"
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: keelson
      app.kubernetes.io/instance: "keelson"
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: http}
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: "keelson-system"
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
        - namespaceSelector:
            matchLabels:
              metrics: enabled
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: keelson
  namespace: "keelson-system"
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: keelson.keelson-system
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [keelson.dev]
    resources: [chartreleases]
    verbs: [get, list, watch, patch]
  - apiGroups: [keelson.dev]
    resources: [chartreleases/status]
    verbs: [patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  # They tell an API that has gone from one that a starting API server does not list yet.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list]
  # Only their metadata is watched, for which RBAC has no narrower right.
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [list, watch]
  # Watched only where they exist, and while a release names one.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [ocirepositories, helmcharts, externalartifacts]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # An uninstall looks whether its namespace or its account is going.
  - apiGroups: [""]
    resources: [namespaces, serviceaccounts]
    verbs: [get]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [impersonate]
  # These two show whether there are several API servers, for which a migration has to wait.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    resourceNames: [kubernetes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: keelson.keelson-system
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: keelson.keelson-system
subjects:
  - kind: ServiceAccount
    name: keelson
    namespace: keelson-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: keelson.keelson-system.cluster-admin
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: keelson
    namespace: keelson-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: keelson
  namespace: "keelson-system"
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  # Its signing key.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: keelson
  namespace: "keelson-system"
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: keelson
subjects:
  - kind: ServiceAccount
    name: keelson
    namespace: keelson-system
---
apiVersion: v1
kind: Service
metadata:
  name: keelson
  namespace: "keelson-system"
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: keelson
    app.kubernetes.io/instance: "keelson"
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: keelson
  namespace: "keelson-system"
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 1
  # The leader goes only once a new pod is ready, so a bad image cannot stop a Keelson that
  # upgrades itself.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: keelson
      app.kubernetes.io/instance: "keelson"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: keelson
        app.kubernetes.io/name: keelson
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: keelson
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: keelson
          image: "localhost/keelson:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --leader-elect
            - --memory-limit=$(MEMORY_LIMIT)
            - --workers=4
            - --log-level=info
            - "--trusted-namespaces=keelson-system"
            - "--shared-namespaces="
            - --cache-dir=/var/cache/keelson
          env:
            - name: MEMORY_LIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 10
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: keelson-cache, mountPath: /var/cache/keelson}
      volumes:
        # Keelson keeps it within 256 MiB.
        - name: keelson-cache
          emptyDir: {sizeLimit: 320Mi}
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: keelson
                    app.kubernetes.io/instance: "keelson"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: keelson.keelson-system.crd-guard
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        resources: [customresourcedefinitions]
        operations: [DELETE]
  variables:
    - name: owner
      expression: >-
        ['keelson.dev/owner-namespace', 'keelson.dev/owner-name']
        .filter(label, has(oldObject.metadata.labels) && label in oldObject.metadata.labels)
        .map(label, string(oldObject.metadata.labels[label]))
  validations:
    - expression: size(variables.owner) == 0
      reason: Forbidden
      messageExpression: >-
        'this CRD belongs to ChartRelease ' + variables.owner.join('/') +
        ', and deleting it would delete all of its objects. To release it, delete the ChartRelease; ' +
        'or suspend that and run: kubectl label crd ' + oldObject.metadata.name +
        ' keelson.dev/owner-name- keelson.dev/owner-namespace-'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: keelson.keelson-system.crd-guard
  labels:
    app.kubernetes.io/instance: keelson
    app.kubernetes.io/name: keelson
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: keelson.keelson-system.crd-guard
  validationActions: [Deny]
