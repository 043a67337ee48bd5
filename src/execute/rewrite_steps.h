/* What the two files of a rewrite share. */
#pragma once

#include "keelson/object/local_merge.h"
#include "rewrite.h"

/* rewrite.c: `merge` is NULL for an object that is to be created. */
Json *rewrite_send(Rewrite *rewrite, const LocalMerge *merge, KubeFlags flags, Error *err);
/* Sets `*passes` by a dry run. Fails if that does not tell. */
bool rewrite_try(Rewrite *rewrite, const LocalMerge *merge, bool *passes, Error *err);

/* rewrite_repair.c: writes the object without what makes it invalid, or passes `failure` on. */
Json *rewrite_repair(Rewrite *rewrite, LocalMerge *merge, Error *failure, Error *err);
