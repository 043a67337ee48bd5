/* ChartReleases made from what other tools have. Nothing is written to the cluster. */
#pragma once

#include "keelson/kube/client.h"

typedef enum {
    IMPORT_FLUX = 1 << 0,
    IMPORT_K3S = 1 << 1,
    IMPORT_HELM = 1 << 2,
} ImportTools;

/* The kinds that files are searched for, ending with NULL. */
extern const char *const import_kinds[];

typedef struct {
    ImportTools tools;
    /* [{"path", "realPath", "inFolder", "objects"}], or with "error" and "kinds" for a file that
     * is no manifest. The import adds "isPatch". If NULL, `kube` is asked. */
    Json *files;
    Kube *kube;             /* NULL if files are given */
    const char *namespace;  /* NULL for all */
    const char *name;       /* NULL for all */
    const char *repository; /* where a Helm release's chart is from, or NULL */
    bool keep_sources;      /* charts stay with Flux's source-controller */
    bool writes_secrets;    /* the caller keeps each release's "secret" */
    /* The results are for applying, not only for a plan: each is held to the CRD, and what it has
     * to do with releases that stay behind is noted. */
    bool is_move;
} ImportRequest;

/* {"releases": [{"from": "HelmRelease NAMESPACE/NAME", "notes": ["..."], "objects": [...]}],
 *  "notes": ["..."], "remarks": ["..."]}
 *
 * A release's notes say where it will behave differently, and its last object is the ChartRelease.
 * One from another tool's resource has that one's object_key() as "key", and its "file".
 * A Helm release may have a "secret" too: a Secret with the values that are not to be printed.
 * The other notes name what was skipped. The remarks hold for the move as a whole. */
Json *import_releases(const ImportRequest *request, Error *err);
