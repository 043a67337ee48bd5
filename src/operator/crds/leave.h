/* Leaving a release's templated CRDs to Helm, whatever spec.crds.policy was. */
#pragma once

#include "pass/context.h"

/* Helm's next upgrade puts them in a manifest. So each gets the keep annotation, or a rollback to
 * one of Keelson's revisions would delete it; and its fields become Helm's, or the apply of a
 * changed definition would conflict. */
bool crds_leave_to_helm(const Cluster *cluster, const Release *target, Reporter *reporter,
                        Error *err);
