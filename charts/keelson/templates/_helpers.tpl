{{- define "keelson.name" -}}
{{ contains "keelson" .Release.Name | ternary .Release.Name (print .Release.Name "-keelson") }}
{{- end }}

{{/* For objects outside namespaces, so that two installations never share one. */}}
{{- define "keelson.clusterName" -}}
{{ include "keelson.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{/* Tells installations apart in Prometheus, where `namespace` is that of a ChartRelease. */}}
{{- define "keelson.job" -}}
{{ .Release.Namespace }}/{{ include "keelson.name" . }}
{{- end }}

{{- define "keelson.selectorLabels" -}}
app.kubernetes.io/name: keelson
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes a list: the top context, and any maps of further labels. */}}
{{- define "keelson.labels" -}}
{{- $ := first . }}
{{- $labels := include "keelson.selectorLabels" $ | fromYaml }}
{{- $_ := set $labels "app.kubernetes.io/version" $.Chart.AppVersion }}
{{- range append (rest .) $.Values.commonLabels }}
{{- $labels = merge $labels (. | default dict) }}
{{- end }}
{{- toYaml $labels }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes what keelson.labels does. */}}
{{- define "keelson.metadata" -}}
name: {{ include "keelson.name" (first .) }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "keelson.labels" . | nindent 2 }}
{{- end }}

{{- define "keelson.image" -}}
{{- $image := .Values.image }}
{{- if $image.digest }}
{{- $image.repository }}@{{ $image.digest }}
{{- else }}
{{- $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{- define "keelson.trustedNamespaces" -}}
{{- if .Values.rbac.clusterAdmin }}
{{- .Values.trustedNamespaces | default (list .Release.Namespace) | join "," }}
{{- else if .Values.trustedNamespaces }}
{{- fail "trustedNamespaces needs rbac.clusterAdmin: a release there would have only the daemon's rights, which read every Secret and install nothing" }}
{{- end }}
{{- end }}

{{/* Not empty if this release holds the ChartRelease CRD. */}}
{{- define "keelson.holdsCRD" -}}
{{- if eq .Values.crd.install "Always" }}
{{- true }}
{{- else if eq .Values.crd.install "IfUnclaimed" }}
{{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "chartreleases.keelson.dev" }}
{{- $marks := dig "metadata" "annotations" dict $live }}
{{- $holder := print (get $marks "meta.helm.sh/release-namespace") "/" (get $marks "meta.helm.sh/release-name") }}
{{- if or (not $live) (eq $holder (print .Release.Namespace "/" .Release.Name)) }}
{{- true }}
{{- end }}
{{- end }}
{{- end }}

{{/* The file of --notify. It names each URL by the file in which its Secret is mounted. */}}
{{- define "keelson.receivers" -}}
{{- $receivers := list }}
{{- range $index, $notice := .Values.notices }}
{{- $receivers = append $receivers (set (omit $notice "urlSecret") "urlFile" (printf "/etc/keelson/notices/url-%d" $index)) }}
{{- end }}
{{- toYaml $receivers }}
{{- end }}
