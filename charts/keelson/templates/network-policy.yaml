{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "keelson.metadata" (list .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "keelson.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports:
        - {protocol: TCP, port: http}
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
        {{- with .Values.networkPolicy.metricsFrom }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  {{- if .Values.networkPolicy.egress }}
  egress:
    {{- $egress := .Values.networkPolicy.egress }}
    {{- if (.Values.flux).networkPolicy }}
    {{- $flux := dict "namespaceSelector" (dict "matchLabels" (dict "kubernetes.io/metadata.name" .Values.flux.namespace)) }}
    {{- $egress = append $egress (dict "to" (list $flux) "ports" (list (dict "protocol" "TCP" "port" 9090))) }}
    {{- end }}
    {{- toYaml $egress | nindent 4 }}
  {{- end }}
{{- end }}
