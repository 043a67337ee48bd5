/* Version windows, enforced from both sides. */
#pragma once

#include "keelson/crd/plan.h"
#include "pass/context.h"

/* Adds the CRDs that the releases in crds.from ship. */
void windows_list_provided(const Home *home, TextList *names);
bool windows_check_providers_exist(const Home *home, Error *err);

/* The user's side: the providers' live CRDs have to suit chart version `version`. While they do
 * not, status.crds.wantedVersion says what the release is waiting for. */
bool windows_check_providers(const Home *home, const Cluster *cluster, Reporter *reporter,
                             const char *version, Error *err);
/* The provider's side: no CRD leaves the window of a deployed release that uses it. Also holds the
 * chart's own CRDs to its window, if it has set one. */
bool windows_check_plan(const Home *home, const Cluster *cluster, Reporter *reporter,
                        const char *version, const CrdPlan *plan, Error *err);
