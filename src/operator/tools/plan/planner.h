/* `keelson plan`: the passes that the operator would make, each up to its first write. What one
 * would write is announced to the connection, so that the next sees it. live.c and
 * review.c are the two tops. */
#pragma once

#include "keelson/execute/plan.h"
#include "pass/context.h"
#include "proposal.h"
#include "revision/revision.h"

/* The flags of a running operator that bear on a verdict. */
typedef struct {
    TextList trusted;
    TextList shared;
    TextList allowed;
    TextList clusters;
} Tenancy;

typedef struct {
    const PlanRequest *request;
    Operator shared;
    Json *leases;      /* of the operator's namespace */
    Error no_leases;   /* why there are none */
    Json *handed_over; /* by successor: what it will recover from the records signed for it */
    Tenancy tenancy;   /* for the release in hand */
    bool has_only_files;
    bool installs; /* into the files, what the base has; nobody reads the results */
    /* Passes render side by side, and then take turns in the order of their numbers. */
    size_t width;
    size_t turn;
    WaitQueue turn_ended;
} Planner;

/* It must not move afterwards. */
void planner_begin(Planner *planner, Kube *kube, const PlanRequest *request);
void planner_clear(Planner *planner);
DEFINE_SCOPED(Planner, planner_clear)
/* Waits until the passes before that number have ended. */
bool planner_await_turn(Planner *planner, size_t number, Error *err);

/* One object that a pass would write. */
typedef struct {
    char *path;
    Json *object; /* NULL if it is deleted */
} Write;

/* One pass over one release. */
typedef struct {
    Planner *planner;
    Proposal *proposal;
    size_t number;
    bool is_outdated; /* an earlier pass has changed what it rendered by */
    Job job;          /* in no queue */
    Reconcile *r;
    Json *result; /* docs/reference.md has the shape */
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
Json *plan_describe_crds(const Planner *planner, const CrdPlan *plan, bool *changes);
/* Adds `changes` and `migratesTo` to an item. `change` may be NULL. */
void plan_describe_crd_change(Json *item, const CrdChange *change);
/* Takes the steps' `composed` over. */
void plan_announce_crds(Cluster *cluster, CrdPlan *plan);
/* Takes `crd` over. It is NULL if `live` is deleted, and `live` is NULL if `crd` is new. */
void plan_announce_crd(Cluster *cluster, const Json *live, Json *crd, bool redefines);

/* steps.c */

/* Adds the change set to the result, and to the writes. */
void plan_describe_changes(PlanPass *pass, const Plan *plan);
/* Lets the next release find the CRDs gone that it deletes. */
void plan_announce_retired(Cluster *cluster, const Plan *plan);

/* fields.c */

/* [{path, before, after}]. `result` is NULL if nothing is known to change. */
Json *plan_describe_fields(const PlanPass *pass, const Json *live, const Json *result);
/* Has to come first. */
bool plan_find_secret_places(PlanPass *pass, const Record *planned, Error *err);

/* hiding.c */
void plan_hide_secrets(const SecretTexts *secrets, Json *container);

/* flux_differences.c: adds what Flux would do otherwise with a HelmRelease. `revision` and `crds`
 * are NULL for one that is deleted. */
void plan_describe_flux(PlanPass *pass, const Plan *plan, const Revision *revision,
                        const CrdPlan *crds);

/* passes.c: plans those that are admitted as one change. It gives each its result, and puts them in
 * the order in which they were taken. */
void plan_releases(Planner *planner, Proposals *proposals);

/* results.c */

/* Gives one that cannot be planned its result. */
void plan_fail(Proposal *proposal, const Error *failure);
/* Hands the result over, with its notes and the place in the files that caused it. `earlier` is the
 * base's twin, or NULL. */
Json *plan_take_result(const PlanRequest *request, Proposal *proposal, const Proposal *earlier);
/* A result for each file that could not be read. */
Json *plan_list_problems(const Checkout *files);

/* pass.c: makes one pass in its turn and returns its result. `admitted` gets the status that the
 * pass leaves. `*goes_on` is set if it succeeded, and the release has further steps to take. */
Json *plan_pass(Planner *planner, Proposal *proposal, size_t number, bool *goes_on);
/* The result for a release that could not be planned. */
Json *plan_error(const char *key, const char *message);
/* Lets the other releases see the resource. */
void plan_see_release(Planner *planner, const Json *resource);
/* The same for one that is not planned, and is taken to be installed and well. */
void plan_see_as_ready(Planner *planner, const Json *resource);

/* route.c: one result for a route's `earlier` steps, which may be NULL, and its next. Takes both
 * over. */
Json *plan_join_steps(Json *earlier, Json *next);
