/* Rollbacks that a person makes, with `keelson rollback` or with `helm rollback`. */
#pragma once

#include "revision/revision.h"

/* Whether one is asked for or under way. It goes ahead whatever state the inputs are in, and even
 * if the release is suspended. */
bool going_back_is_due(const Reporter *reporter);
/* Fills `revision` with a new one, if a rollback is asked for. One that cannot be made gets its
 * answer, and the pass is to start again. */
bool going_back_begin(Ledger *ledger, Revision *revision, Error *err);

/* Sets `rolled_back_by_helm`, and then `*chart` to what Helm has gone back to. */
bool going_back_observe_helm(Ledger *ledger, ReleaseObservation *seen, ChartId *chart, Error *err);
/* Reports RELEASE_LEFT_ALONE, and returns false. */
bool going_back_leave_alone(Reporter *reporter, const ReleaseObservation *seen,
                            const ChartId *chart, Error *err);
