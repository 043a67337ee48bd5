/* The targets of a spec, made ready to be matched against a release's objects. */
#pragma once

#include "keelson/json/target_selector.h"
#include "keelson/renderer/memory_budget.h"

/* Zeroed means none. */
typedef VECTOR(TargetSelector) TargetSelectors;

/* Appends a target, which is NULL to match everything. */
bool target_selectors_add(TargetSelectors *targets, const Json *target, Error *err);
/* Has the confined child match each namePattern against `names`. Until then, and for any other
 * name, such a target matches nothing. No child is started if there is no pattern. */
bool target_selectors_match_names(TargetSelectors *targets, const TextList *names,
                                  MemoryBudget *budget, Error *err);

/* Whether any of them matches a located object. */
bool target_selectors_match(const TargetSelectors *targets, const Json *object);

void target_selectors_clear(TargetSelectors *targets);
DEFINE_SCOPED(TargetSelectors, target_selectors_clear)
