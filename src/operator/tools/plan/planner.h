/* `keelson plan`: the passes that the operator would make, each up to its first write. What one
 * would write is announced to the connection, so that the next sees it. change.c is the top. */
#pragma once

#include "keelson/execute/plan.h"
#include "keelson/operator/import.h"
#include "keelson/operator/tools.h"
#include "pass/context.h"

/* The flags of a running operator that bear on a verdict. */
typedef struct {
    TextList trusted;
    TextList shared;
    TextList allowed;
} Tenancy;

typedef struct {
    const PlanRequest *request;
    Operator shared;
    Cluster *cluster;  /* where the releases' objects are */
    Json *leases;      /* of the operator's namespace */
    Error no_leases;   /* why there are none */
    Json *handed_over; /* by successor: what it will recover from the records signed for it */
    Tenancy tenancy;   /* for the release in hand */
} Planner;

/* One object that a pass would write. */
typedef struct {
    char *path;
    Json *object; /* NULL if it is deleted */
} Write;

/* One pass over one release. */
typedef struct {
    Planner *planner;
    Job job; /* in no queue */
    Reconcile *r;
    Json *result; /* docs/commands.md has the shape */
    TextList notes;
    bool changes;
    bool stands_still; /* the operator would leave the release as it is */
    bool goes_on;      /* it has finished a step of its route, and there are more */
    VECTOR(Write) writes;
    /* As secrets_places() gives them, of the planned revision and of those in the history. */
    Json *secret_places;
    Json *earlier_secret_places;
} PlanPass;

/* admit.c: the ChartRelease as the API server would store `given`, with the status of the one that
 * it replaces. */
Json *plan_admit(Kube *kube, const Json *given, Error *err);
/* The one in the cluster, as if it had just been deleted. */
Json *plan_admit_deletion(Kube *kube, const char *namespace, const char *name, Error *err);
/* Announces the Namespaces, CRDs and bindings among the files, which are applied with the rest. */
bool plan_announce_given(Planner *planner, Error *err);
bool plan_announce_namespace(Kube *kube, const char *name, Error *err);

/* tenancy.c */
bool plan_read_leases(Planner *planner, Error *err);
/* Gives `shared` the settings of the operator that would reconcile the resource, or adds a note. */
void plan_adopt_tenancy(Planner *planner, const Json *resource, TextList *notes);
void tenancy_clear(Tenancy *tenancy);

/* converge.c and deletion.c: each fills the result, and on success leaves the status and the CRDs
 * as the operator would. */
bool plan_converge(PlanPass *pass, Error *err);
bool plan_deletion(PlanPass *pass, Error *err);
/* Gives a successor the history of a release that an earlier pass has handed over to it. */
void plan_inherit(const Planner *planner, Json *resource);

/* crds.c */
Json *plan_describe_crds(const CrdPlan *plan, bool *changes);
void plan_announce_crds(Planner *planner, const CrdPlan *plan);
/* `crd` is NULL if `live` is deleted, and `live` is NULL if `crd` is new. */
void plan_announce_crd(Planner *planner, const Json *live, const Json *crd, bool redefines);

/* steps.c */

/* Adds the change set to the result, and to the writes. */
void plan_describe_changes(PlanPass *pass, const Plan *plan);
/* Lets the next release find the CRDs gone that it deletes. */
void plan_announce_retired(Planner *planner, const Plan *plan);

/* fields.c */

/* [{path, before, after}]. `result` is NULL if nothing is known to change. */
Json *plan_describe_fields(const PlanPass *pass, const Json *live, const Json *result);
/* Has to come first. */
bool plan_find_secret_places(PlanPass *pass, const Record *planned, Error *err);

/* hiding.c */
void plan_hide_secrets(const SecretTexts *secrets, Json *container);

/* pass.c: makes one pass and returns its result. `resource` gets the status that the pass leaves.
 * `*goes_on` is set if it succeeded, and the release has further steps to take. */
Json *plan_pass(Planner *planner, Json *resource, bool *goes_on);
/* The result for a release that could not be planned. */
Json *plan_error(const char *key, const char *message);
/* Lets the other releases see the resource. */
void plan_see_release(Planner *planner, const Json *resource);

/* route.c: one result for a route's `earlier` steps, which may be NULL, and its next. Takes both
 * over. */
Json *plan_join_steps(Json *earlier, Json *next);
