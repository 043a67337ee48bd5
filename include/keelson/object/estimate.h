/* What an apply would do, judged without the API server. The body must be normalised. */
#pragma once

#include "keelson/json/json.h"

/* `live` with the fields that `body` sets. NULL if nothing would change. */
Json *estimate_overlay(const Json *body, const Json *live);
/* The same, less the fields that only the release's last apply has set and that `body` lacks. */
Json *estimate_apply(const Json *body, const Json *live);

/* Whether there may be drift that estimate_overlay() cannot see. An absent `false`, 0 or empty
 * value may have been removed, or dropped by the server; and an added field may be a default, or
 * may narrow a selector. Only a dry run tells those apart. */
bool estimate_may_miss_drift(const Json *body, const Json *live);

/* Adds the JSON pointers of the fields that `body` sets, and in which `live` and `result` differ.
 */
void estimate_list_differences(const Json *body, const Json *live, const Json *result,
                               TextList *pointers);
