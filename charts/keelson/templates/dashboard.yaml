{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "keelson.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "keelson.labels" (list . .Values.dashboard.labels) | nindent 4 }}
data:
  keelson.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
