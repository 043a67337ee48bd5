/* The way from spec.kubeConfig to the cluster of a pass. */
#pragma once

#include "pass/context.h"

/* Gives the target its cluster, unless it has one. `given` is as in SourceScope. It fails with
 * ERROR_NOT_FOUND only if the Secret is gone. */
bool abroad_connect(Reconcile *r, const Json *given, Error *err);
/* The same with no request, by what the release's last pass has found. False unless that cluster
 * still answers. */
bool abroad_resume(Reconcile *r);
