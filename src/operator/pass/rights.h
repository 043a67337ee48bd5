/* What releases may know of each other, and do to each other. Keelson sees them all with its own
 * rights, so whatever of that reaches a release's status, events or fate is asked about here. */
#pragma once

#include "home.h"
#include "keelson/cluster/target.h"

/* Whether the release `key` has a say over this one, or over a CRD that this one would change: it
 * is in the same namespace, or has the right to update that object itself. Only a release of the
 * CRD's cluster has a say over it. */
bool can_control_release(const Home *home, const char *key, bool *allowed, Error *err);
bool can_block_crd_change(const Home *home, const Cluster *cluster, const char *key,
                          const char *crd, bool *allowed, Error *err);

/* Whether this release may be told about the release `key`, be it there or not. */
bool rights_may_see(const Home *home, const char *key);
/* "ChartRelease NAMESPACE/NAME" if it may, and words without the name otherwise. */
char *rights_describe_release(const Home *home, const char *key);

/* Fails with Forbidden unless this release may wait for each of them. `field` is for the message.
 */
bool rights_check_references(const Home *home, const References *references, const char *field,
                             Error *err);

/* The metadata of a CRD that a provider ships, or NULL if it is absent. A release needs no right to
 * a CRD that it only uses; without one, it learns the bundle version and no more. */
bool rights_read_provided_crd(const Cluster *cluster, const Target *target, const char *crd,
                              Json **live, Error *err);
