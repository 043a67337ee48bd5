/* What the commands other than `run` do, with the caller's own rights. Each gives its result as
 * JSON for the command to print; docs/commands.md has the shapes. */
#pragma once

#include "keelson/kube/client.h"

typedef struct {
    /* ChartReleases, each with its namespace, and the objects that are applied with them. */
    const Json *given;
    const Json *deleted;   /* [{metadata: {namespace, name}}] of ChartReleases */
    const char *namespace; /* for the other objects, where they name none */
    const char *operator_namespace;
    /* At most one of these, to stand in for spec.chart: an archive, or one of the given ConfigMaps.
     */
    const Buffer *archive;
    const char *chart_configmap;
} PlanRequest;

/* What the operator would do: a result for each release, in dependency order. A release's refusal
 * or error is a result, not a failure. Afterwards the connection serves for nothing else. */
Json *plan_change(Kube *kube, const PlanRequest *request, Error *err);

/* Each CRD that a ChartRelease owns, uses or has left, with its users and its number of objects. */
Json *inventory_list_crds(Kube *kube, Error *err);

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
    const char *id; /* NULL for the newest */
    bool dry_run;
    /* Called for each object; `outcome` is created, restored, unchanged or failed. */
    void (*report)(const char *title, const char *outcome, const char *detail);
} RestoreRequest;

/* Goes on past an object that cannot be put back, and fails at the end. */
bool restore_run(Kube *kube, const RestoreRequest *request, Error *err);
