/* Waiting until the API server works with a written CRD. Established does not tell: it stays True
 * through an update, while objects are still pruned by the old schema. */
#pragma once

#include "keelson/cluster/target.h"
#include "keelson/crd/plan.h"

bool crds_await_served(const Cluster *cluster, const Target *target, const CrdPlan *plan,
                       Error *err);
