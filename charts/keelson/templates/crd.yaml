{{- /* A template, since Helm never upgrades what is in crds/. */}}
{{- if include "keelson.holdsCRD" . }}
{{- $keep := dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
{{- .Files.Get "files/crd.yaml" | fromYaml | merge $keep | toYaml }}
{{- end }}
