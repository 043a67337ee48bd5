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

/* A list of proposals that are another's. */
typedef Proposals Chosen;

static inline void chosen_clear(Chosen *chosen)
{
    free(chosen->items);
}
DEFINE_SCOPED(Chosen, chosen_clear)

/* pairs.c */

void pairs_make(Review *review);
/* Marks the changed ones and those that share CRDs with them, or else `all`. */
void pairs_choose_installed(Review *review, bool all);
const Pair *pairs_find(const Review *review, const Proposal *proposal);
/* Whether the head names another Helm release, or another namespace for it. */
bool pair_moves(const Pair *pair);
/* Whether it has been installed into the cluster of files. It may be NULL. */
bool base_is_in_place(const Proposal *base);

/* rehearsal.c: fills `planned` with those that have a result. */
bool rehearse(Review *review, Chosen *planned, Error *err);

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
