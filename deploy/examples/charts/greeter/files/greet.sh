#!/bin/sh
# Writes a ConfigMap for each Greeting of the namespace.
set -eu
kubectl get greetings -o jsonpath='{range .items[*]}{.metadata.name} {.spec.to}{"\n"}{end}' |
  while read -r name to; do
    kubectl create configmap "$name" --from-literal=text="Hello, $to" --dry-run=client -o yaml |
      kubectl apply --server-side --validate=false -f -
  done
