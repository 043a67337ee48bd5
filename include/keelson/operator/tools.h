/* What the commands other than `run` do, with the caller's own rights. Each gives its result as
 * JSON for the command to print; docs/reference.md has the shapes. */
#pragma once

#include "keelson/gitops/checkout.h"
#include "keelson/kube/client.h"

/* An archive that stands in for the chart of a release. */
typedef struct {
    char *release; /* "[NAMESPACE/]NAME"; NULL for the only one */
    Buffer archive;
} GivenChart;

typedef VECTOR(GivenChart) GivenCharts;

typedef struct {
    Builder *builder;
    const Checkout *files; /* the releases, and the objects that are applied with them */
    const char *namespace; /* for objects that name none */
    GivenCharts charts;
    const char *cache_folder; /* may be NULL */

    /* Against a cluster. */
    const Json *deleted;  /* [{metadata: {namespace, name}}] of ChartReleases */
    const Json *resource; /* a ChartRelease to plan beside those in the files, or NULL */
    bool ignores_inputs;  /* its latest revision is planned as it is stored */
    const char *operator_namespace;

    /* Against `files->base`. */
    const Checkout *assumed; /* ConfigMaps, and Secrets with logins, that neither side has */
    const char *kube_version;
    TextList apis;
} PlanRequest;

/* What the operator would do: a result for each release, in dependency order. A release's refusal
 * or error is a result, not a failure. Afterwards the connection serves for nothing else. */
Json *plan_against_cluster(Kube *kube, const PlanRequest *request, Error *err);
/* The same, where the cluster is what the base's files would install. A release whose inputs are
 * equal on both sides has no result. */
Json *plan_against_base(const PlanRequest *request, Error *err);
/* Whether an item of crds.items[].changes could harm an object. */
bool plan_change_may_harm(const Json *change);

/* Reads an archive, or packs a folder as `keelson pack` does, so that the digest is the one that
 * the operator would see. */
bool chart_file_read(const char *path, Buffer *archive, Error *err);

/* The CRDs that a chart renders with these values files, as an array. */
Json *crds_of_chart(const Buffer *archive, const Buffer *values, size_t values_count, Error *err);
/* How two arrays of CRDs differ, as crds.items of a plan. */
Json *crds_compare(const Json *before, const Json *after);

/* Where a release's snapshots are. Everything is borrowed. */
typedef struct {
    Kube *kube;
    const char *namespace;
    const char *name;
    const char *server;   /* NULL unless it is another cluster than the one that was asked */
    const Json *resource; /* the ChartRelease; NULL if there is none to be read */
} ReleasePlace;

typedef struct Visit Visit;

/* If `place` names a ChartRelease with a kubeConfig, it is moved to that cluster and to the Helm
 * release there, until the visit ends. */
Visit *visit_begin(ReleasePlace *place, Error *err);
void visit_end(Visit *visit);
DEFINE_AUTO(Visit, visit_end)

/* Each CRD that a ChartRelease owns, uses or has left, with its users and its number of objects.
 * `unreached` gets a message for each other cluster that is left out. */
Json *inventory_list_crds(Kube *kube, TextList *unreached, Error *err);

typedef struct {
    const char *namespace; /* of the object or of its release; NULL for all */
    const char *release;   /* a Helm release's name; NULL for all */
} LeftoversRequest;

/* The retained objects that no ChartRelease lists in its status, sorted by release. `forbidden`,
 * which must be empty, gets the kinds that the caller may not list. */
Json *leftovers_list(Kube *kube, const LeftoversRequest *request, TextList *forbidden, Error *err);

/* A ChartRelease's snapshots, oldest first: [{id, crd, secrets, reduced}]. */
Json *restore_list(Kube *kube, const char *namespace, const char *name, Error *err);

typedef struct {
    const char *namespace;
    const char *name;
    const Json *resource; /* the ChartRelease; NULL if it is gone */
    const char *id;       /* NULL for the newest */
    bool dry_run;
    /* Called for each object; `outcome` is created, restored, unchanged or failed. */
    void (*report)(const char *title, const char *outcome, const char *detail);
} RestoreRequest;

/* Goes on past an object that cannot be put back, and fails at the end. */
bool restore_run(Kube *kube, const RestoreRequest *request, Error *err);
