/* What the commands know without a cluster. */
#pragma once

/* The CRD of ChartRelease, as in deploy/crds. */
extern const char release_crd_yaml[];

/* What a chart sees where no cluster says otherwise, as in Helm. */
#define DEFAULT_KUBE_VERSION "v1.36.0"
