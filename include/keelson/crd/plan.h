/* The plan for a whole bundle. Making and judging it involves no I/O. */
#pragma once

#include "keelson/crd/change.h"
#include "keelson/crd/ownership.h"

typedef struct {
    char *name;
    const CrdEntry *entry; /* NULL if the bundle lacks it */
    Json *live;            /* NULL if absent or not looked at */
    CrdAction action;
    Json *composed;       /* what to write, or NULL */
    CrdChange *change;    /* set if that replaces a definition */
    char *owner;          /* "NAMESPACE/NAME" once the plan is carried out, or "" */
    char *bundle_version; /* likewise */
    char *uid;            /* of the CRD; "" until it exists */
} CrdStep;

/* Zeroed means empty. */
typedef struct {
    VECTOR(CrdStep) steps;
    Findings findings;
    Error obstacle; /* a dead webhook that stopped the dry run; nothing may be written then */
} CrdPlan;

/* Both take over `live`. The entry must outlive the plan. */
void crd_plan_add(CrdPlan *plan, const CrdClaimant *claimant, const CrdEntry *entry, Json *live,
                  const CrdFacts *facts);
/* For an owned CRD that the bundle lacks. */
void crd_plan_add_dropped(CrdPlan *plan, const CrdClaimant *claimant, Json *live);

bool crd_plan_has_conflict(const CrdPlan *plan);
bool crd_plan_is_approvable(const CrdPlan *plan);
/* Of the live and wanted definitions and the kinds of finding, but not of the objects found. */
Digest crd_plan_digest(const CrdPlan *plan);
/* Of the wanted definitions alone: what stays the same while a plan is being carried out. */
Digest crd_plan_goal(const CrdPlan *plan);
/* Fails with a message that names the findings and the way out. */
bool crd_plan_explain(const CrdPlan *plan, Error *err);

void crd_plan_clear(CrdPlan *plan);
DEFINE_SCOPED(CrdPlan, crd_plan_clear)
