/* ChartReleases made from what other tools have. Nothing is written to the cluster. */
#pragma once

#include "keelson/kube/client.h"

typedef enum {
    IMPORT_FLUX = 1 << 0,
    IMPORT_K3S = 1 << 1,
    IMPORT_HELM = 1 << 2,
} ImportTools;

typedef struct {
    ImportTools tools;
    const Json *given;      /* the objects of files; if NULL, `kube` is asked */
    Kube *kube;             /* NULL if objects are given */
    const char *namespace;  /* NULL for all */
    const char *name;       /* NULL for all */
    const char *repository; /* where a Helm release's chart is from, or NULL */
} ImportRequest;

/* [{"from": "HelmRelease NAMESPACE/NAME", "notes": ["..."], "objects": [...]}]. The notes name what
 * is not carried over; the last object is the ChartRelease. */
Json *import_releases(const ImportRequest *request, Error *err);
