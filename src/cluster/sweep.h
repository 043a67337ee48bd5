/* Lists many kinds once for all the releases that need them at about the same time.
 *
 * A release joins only a sweep that has not begun, so nothing that it is shown is older than its
 * question. Only releases with the same rights and the same scope share one. */
#pragma once

#include "keelson/cluster/owned.h"

/* Shows `scope->visit` the objects of `kinds`, and perhaps of other kinds too. */
bool sweep_run(const Target *target, const OwnedScope *scope, const KubeResources *kinds,
               Error *err);
