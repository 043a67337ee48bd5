{{- if .Values.guard.enabled }}
{{- $name := print (include "keelson.clusterName" .) ".crd-guard" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "keelson.labels" (list .) | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        resources: [customresourcedefinitions]
        operations: [DELETE]
  variables:
    - name: owner
      expression: >-
        ['keelson.dev/owner-namespace', 'keelson.dev/owner-name']
        .filter(label, has(oldObject.metadata.labels) && label in oldObject.metadata.labels)
        .map(label, string(oldObject.metadata.labels[label]))
  validations:
    - expression: size(variables.owner) == 0
      reason: Forbidden
      messageExpression: >-
        'this CRD belongs to ChartRelease ' + variables.owner.join('/') +
        ', and deleting it would delete all of its objects. To release it, delete the ChartRelease; ' +
        'or suspend that and run: kubectl label crd ' + oldObject.metadata.name +
        ' keelson.dev/owner-name- keelson.dev/owner-namespace-'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "keelson.labels" (list .) | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
