apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "keelson.metadata" (list .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # The leader goes only once a new pod is ready, so a bad image cannot stop a Keelson that
  # upgrades itself.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "keelson.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "keelson.labels" (list . .Values.podLabels) | nindent 8 }}
      {{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
      {{- if .Values.notices }}
      {{- $_ := set $annotations "checksum/notices" (include "keelson.receivers" . | sha256sum) }}
      {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "keelson.name" . }}
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: keelson
          image: {{ include "keelson.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --leader-elect
            - --memory-limit=$(MEMORY_LIMIT)
            - --workers={{ .Values.workers }}
            - --log-level={{ .Values.logLevel }}
            - {{ print "--trusted-namespaces=" (include "keelson.trustedNamespaces" .) | quote }}
            - {{ print "--shared-namespaces=" (join "," .Values.sharedNamespaces) | quote }}
            {{- with .Values.allowedClusters }}
            - {{ print "--allowed-clusters=" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.allowedRepositories }}
            - {{ print "--allowed-repositories=" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.selector }}
            - {{ print "--selector=" . | quote }}
            {{- end }}
            - --cache-dir=/var/cache/keelson
            {{- if .Values.notices }}
            - --notify=/etc/keelson/notices/receivers.yaml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: MEMORY_LIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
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
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: keelson-cache, mountPath: /var/cache/keelson}
            {{- if .Values.notices }}
            - {name: keelson-notices, mountPath: /etc/keelson/notices, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        # Keelson keeps it within 256 MiB.
        - name: keelson-cache
          emptyDir: {sizeLimit: 320Mi}
        {{- if .Values.notices }}
        # A Secret that is missing must not keep the operator from starting.
        - name: keelson-notices
          projected:
            sources:
              - configMap: {name: {{ include "keelson.name" . }}-notices}
              {{- range $index, $notice := .Values.notices }}
              - secret:
                  name: {{ $notice.urlSecret.name | quote }}
                  optional: true
                  items: [{key: {{ $notice.urlSecret.key | default "url" | quote }}, path: url-{{ $index }}}]
              {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "topologySpreadConstraints" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      affinity:
        {{- with .Values.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "keelson.selectorLabels" . | nindent 20 }}
        {{- end }}
