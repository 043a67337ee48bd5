/* The targets of a spec, made ready to be matched against a release's objects. */
#pragma once

#include "keelson/json/target_selector.h"
#include "keelson/renderer/memory_budget.h"

/* Has the confined child match each namePattern against `names`. Until then, and for any other
 * name, such a target matches nothing. No child is started if there is no pattern. */
bool target_selectors_match_names(TargetSelectors *targets, const TextList *names,
                                  MemoryBudget *budget, Error *err);
