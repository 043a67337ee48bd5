# Apart from keelson.yaml, so that removing Keelson leaves the namespace: it holds the signing key,
# and may hold releases.
apiVersion: v1
kind: Namespace
metadata:
  name: keelson-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
