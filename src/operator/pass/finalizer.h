/* The finalizer, which goes on before anything is written for a release.
 *
 * A write to a ChartRelease costs the API server as much as two or three objects do. So for a new
 * release, the finalizer's write also carries the first entry of the history, in an annotation, in
 * place of a write to the status. The annotation counts only while the status has no history.
 * Whoever could forge it could as well change the spec. */
#pragma once

#include "pass/reporter.h"

bool finalizer_is_on(const Home *home);
bool finalizer_add(Reporter *reporter, Error *err);
bool finalizer_remove(Reporter *reporter, Error *err);

/* Whether the history, with its newest entry not yet saved, can go with the finalizer. */
bool finalizer_can_carry_history(const Reporter *reporter);
bool finalizer_add_with_history(Reporter *reporter, Error *err);
/* Whether the annotation has an entry for this very resource. */
bool finalizer_carries_history(const Home *home);
/* Puts such an entry back in the status, after a pass that was cut short. */
void finalizer_recover_history(Reporter *reporter);
