{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "keelson.metadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "keelson.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      # Or a ChartRelease's `namespace` would become `exported_namespace`.
      honorLabels: true
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ include "keelson.job" . | quote }}}
{{- end }}
