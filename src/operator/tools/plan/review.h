/* A plan against a base: the parts of it that only a cluster of files needs. */
#pragma once

#include "planner.h"

/* One release on both sides. At least one of the two is there. */
typedef struct {
    Proposal *base;
    Proposal *head;
    bool is_changed;   /* in what it is, or in anything that it reads */
    bool is_installed; /* its base is rendered, and written to the cluster of files */
} Pair;

typedef struct {
    const PlanRequest *request;
    Side base_side;
    Side head_side;
    Proposals base;
    Proposals head;
    VECTOR(Pair) pairs;
    TextSet known_hosts; /* see stand_ins.c */
} Review;

/* stand_ins.c */

void stand_ins_learn_hosts(Review *review);
/* Gives both sides the same placeholders for what is absent or encrypted, and takes the login from
 * a repository that must not get it. */
void stand_ins_give(const Review *review, const Pair *pair);

/* validity.c: fails each ChartRelease among them that the API server would not take. */
bool validity_check(const Proposals *proposals, Error *err);

/* verdicts.c: what the lack of a cluster adds to a pair's result. */
void verdicts_complete(const Review *review, Kube *kube, const Pair *pair, Proposal *planned);
/* Whether the result has a CRD change that the objects of other releases bear on. */
bool verdicts_need_all_objects(const Json *result);
