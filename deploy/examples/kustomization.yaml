apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Keelson trusts its own namespace, so these releases may create a CRD and a namespace.
namespace: keelson-system
resources:
  - packed/greeter-crds.yaml
  - packed/greeter.yaml
  - releases.yaml
configMapGenerator:
  - name: greeter-values
    files: [values.yaml]
    # Keelson watches the ConfigMap, so its name need not change with its content.
    options: {disableNameSuffixHash: true}
