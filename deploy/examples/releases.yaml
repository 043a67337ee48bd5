apiVersion: keelson.dev/v1alpha1
kind: ChartRelease
metadata:
  name: greeter-crds
spec:
  chart:
    configMap: {name: greeter-crds-chart}
  crds:
    onDelete: DeleteIfUnused
---
apiVersion: keelson.dev/v1alpha1
kind: ChartRelease
metadata:
  name: greeter
spec:
  chart:
    configMap: {name: greeter-chart}
  targetNamespace: greeter
  createNamespace: true
  valuesFrom:
    - {kind: ConfigMap, name: greeter-values}
  crds:
    from:
      - name: greeter-crds
