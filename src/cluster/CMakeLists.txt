keelson_library(cluster
  SOURCES cluster.c crd_index.c dependents.c diagnosis.c health.c hook_logs.c listing.c locate.c look.c
          occupants.c owned.c readiness.c sweep.c target.c yielding.c
  USES kube changes renderer)
