/* Each API server learns of a changed CRD by itself, and none tells how far behind the others are.
 * One that lags goes on storing objects in the old version. */
#pragma once

#include "pass/context.h"

/* The lag to allow for: --api-server-lag, or else a minute if there are signs of several servers.
 */
bool crds_server_lag(const Home *home, const Cluster *cluster, Milliseconds *lag, Error *err);
/* Waits it out, and leaves the worker to others meanwhile. Not for steps that run side by side. */
bool crds_await_other_servers(Reporter *reporter, Worker *worker, Milliseconds lag, const char *crd,
                              Error *err);
