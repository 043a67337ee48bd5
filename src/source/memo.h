/* What an asker last found in an index, so that an unchanged index need not be sent again. A memo
 * is JSON: {"wanted": a digest of the request, "condition": the header that asks for changes only,
 * "entry": what the search gave, "digest": the archive's, where the entry has none}. */
#pragma once

#include "keelson/source/repository.h"

/* A copy. It is an empty memo if there is none for this very request. */
Json *memo_recall(const RepositoryRequest *request);
void memo_keep(const RepositoryRequest *request, const Json *memo);
