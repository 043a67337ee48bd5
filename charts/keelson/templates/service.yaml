apiVersion: v1
kind: Service
metadata:
  {{- include "keelson.metadata" (list .) | nindent 2 }}
spec:
  selector:
    {{- include "keelson.selectorLabels" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
