# Argo CD's health check for ChartReleases. Merge it into Argo CD's own ConfigMap:
#   kubectl -n argocd patch configmap argocd-cm --type merge --patch-file argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.keelson.dev_ChartRelease: |
    if obj.spec.suspend then
      return {status = "Suspended", message = "spec.suspend is set"}
    end
    local suspension = obj.metadata.annotations and obj.metadata.annotations["keelson.dev/suspend"]
    if suspension then
      return {status = "Suspended", message = suspension}
    end

    local conditions = {}
    for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
      if condition.observedGeneration == obj.metadata.generation then
        conditions[condition.type] = condition
      end
    end

    local ready = conditions.Ready
    if ready == nil then
      return {status = "Progressing", message = "Waiting for Keelson"}
    end
    if conditions.Healthy and conditions.Healthy.status == "False" then
      return {status = "Degraded", message = conditions.Healthy.message}
    end
    if ready.reason == "AwaitingApproval" or ready.reason == "OutsideWindow" then
      return {status = "Suspended", message = ready.reason .. ": " .. (ready.message or "")}
    end
    if ready.status == "True" then
      return {status = "Healthy", message = ready.message}
    end

    -- These reasons are waits, until the release has stalled. Every other is a fault, whether or not Keelson tries again.
    local waits = {Progressing = true, DependencyNotReady = true, OutsideVersionWindow = true, ValuesInvalid = true}
    local status = "Degraded"
    if waits[ready.reason] and conditions.Stalled == nil then
      status = "Progressing"
    end
    return {status = status, message = ready.reason .. ": " .. (ready.message or "")}
