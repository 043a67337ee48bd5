/* A release is steady from a pass that leaves nothing to do until a watch shows a change. Most of
 * its intervals then need no pass. */
#pragma once

#include "decide/interval.h"
#include "pass/context.h"

/* Call this once for each run of the job. It makes no request. */
IntervalAction steady_take_turn(const Operator *shared, Job *job);
/* Whether the repository and discovery still give the answers that the deployed revision was made
 * from. A failure counts as no, and is left for the full pass to report. */
bool steady_poll(Reconcile *r);
/* For the end of a full pass that has succeeded. */
void steady_note(const Home *home, const Reporter *reporter, const Worker *worker);
