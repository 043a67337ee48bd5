apiVersion: v2
name: keelson
description: A Kubernetes operator that installs Helm charts and does not lose a custom resource
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
