/* The actions of the release phase, one to a file. Each works on the latest entry of the history,
 * whose record is in `revision`. */
#pragma once

#include "revision/revision.h"

/* Runs a wave of hooks of the revision's change set. */
bool action_run_hooks(Reconcile *r, Revision *revision, Wave wave, Error *err);

/* resume.c: takes the revision through the stages that it has left, and marks it deployed. */
bool action_resume(Reconcile *r, Revision *revision, Error *err);

/* rollback.c: stores a new revision with the deployed one's content, in place of `revision`. The
 * CRDs stay as the failed one left them. Sets `*obstacle` to the reason if that is not possible. */
bool action_roll_back(Ledger *ledger, Reporter *reporter, Revision *revision, char **obstacle,
                      Error *err);
/* Fills `revision` with a new one that has the content of revision `to`, as a person has asked, and
 * writes nothing. Sets `*obstacle` instead if that is not possible. */
bool rollback_prepare(Ledger *ledger, int to, Revision *revision, char **obstacle, Error *err);
/* After a failed wait. If it is a rollback's, which has put back all that it can, moves the failure
 * from `err` to the rollback's cause and returns true. */
bool rollback_accept_unready(Reporter *reporter, Error *err);

/* test.c */
bool action_test(Reconcile *r, Revision *revision, Error *err);
/* Runs the tests if a command asks for that. Their failure is its answer, and not the release's. */
bool action_test_on_command(Reconcile *r, Revision *revision, Error *err);

/* drift.c */

/* Before the revision's objects are applied: has each one's state noted as it is written. */
void action_watch_begin(Reconcile *r, const Revision *revision);
/* Once it is deployed: lets a change to one of them start a pass. */
void action_watch_arm(Reconcile *r, const Revision *revision);
/* Looks at the objects that have changed, or that no watch covers. */
bool action_check_drift(Reconcile *r, Revision *revision, Error *err);
