/* Waiting until the API server works with a written CRD. Established does not tell: it stays True
 * through an update, while objects are still pruned by the old schema. */
#pragma once

#include "keelson/crd/plan.h"
#include "pass/context.h"

bool crds_await_served(const Cluster *cluster, const Release *target, const CrdPlan *plan,
                       Error *err);
