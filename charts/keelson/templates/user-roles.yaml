{{- if .Values.rbac.aggregateToView }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "keelson.clusterName" . }}.view
  labels:
    {{- include "keelson.labels" (list . (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) | nindent 4 }}
rules:
  - apiGroups: [keelson.dev]
    resources: [chartreleases]
    verbs: [get, list, watch]
{{- end }}
{{- if .Values.rbac.aggregateToEdit }}
{{- /* An editor can already act as any service account of the namespace, so as Keelson in its own. */}}
{{- if without .Values.trustedNamespaces .Release.Namespace }}
{{- fail "rbac.aggregateToEdit would make the editors of trustedNamespaces cluster admins: trust only Keelson's own namespace, or bind a role of your own" }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "keelson.clusterName" . }}.edit
  labels:
    {{- include "keelson.labels" (list . (dict "rbac.authorization.k8s.io/aggregate-to-edit" "true")) | nindent 4 }}
# Not the status, whose digests vouch for the stored records.
rules:
  - apiGroups: [keelson.dev]
    resources: [chartreleases]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}
