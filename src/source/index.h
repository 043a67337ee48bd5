/* Helm repositories: an index.yaml that lists archives. */
#pragma once

#include "location.h"
#include "remote.h"

bool index_locate(const Remote *remote, Location *location, Error *err);
/* Remembers the digest of an archive that the index lists without one, for as long as its entry
 * stays the same. */
void index_remember_digest(const Remote *remote, Digest digest);
