{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "keelson.metadata" (list .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "keelson.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - ports:
        - {protocol: TCP, port: http}
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  egress:
    {{- toYaml .Values.networkPolicy.egress | nindent 4 }}
{{- end }}
