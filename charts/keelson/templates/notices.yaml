{{- if .Values.notices -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "keelson.name" . }}-notices
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "keelson.labels" (list .) | nindent 4 }}
data:
  receivers.yaml: {{ include "keelson.receivers" . | quote }}
{{- end }}
