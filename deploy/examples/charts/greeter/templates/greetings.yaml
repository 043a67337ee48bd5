{{- range $name, $to := .Values.greetings }}
---
apiVersion: examples.keelson.dev/v1
kind: Greeting
metadata:
  name: {{ $name | quote }}
spec:
  to: {{ $to | quote }}
{{- end }}
