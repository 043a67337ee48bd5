/* The plan for one ChartRelease that is in the cluster, for the commands that show one. */
#pragma once

#include "invocation.h"

/* The result, as `keelson plan` gives it. One that is an error fails. With `ignores_inputs`, it is
 * that of the latest revision as it is stored. */
Json *release_plan_make(const Invocation *call, const Json *resource, bool ignores_inputs,
                        Error *err);
void release_plan_print(const Invocation *call, const Json *plan);
