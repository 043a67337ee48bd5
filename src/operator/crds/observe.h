/* Reads the live CRDs and what others have to do with them, and has the plan made from that. */
#pragma once

#include "keelson/crd/plan.h"
#include "revision/revision.h"

bool crds_observe(Reconcile *r, const Revision *revision, CrdPlan *plan, Error *err);

/* Sets `*user` to another release that uses the CRD and has a say in it, or to NULL. */
bool crds_find_other_user(const Home *home, const Cluster *cluster, const char *crd, char **user,
                          Error *err);
