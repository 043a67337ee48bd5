/* What the files of the executor share. */
#pragma once

#include "keelson/cluster/readiness.h"
#include "keelson/execute/plan.h"

/* plan.c */

/* An empty plan that decides this one step again. Its last step is the one for that object. */
Plan plan_of_step(const Plan *plan, const Step *step);
const Step *plan_last_step(const Plan *plan);
/* Borrowed; the step must have been looked at. */
Sighting *plan_sighting(const Plan *plan, const Step *step);

/* execute.c */

/* Has the objects that may be deleted, and all around them, looked at anew. */
bool plan_look_again(Plan *plan, Error *err);
/* Pauses because of a step that is undecided, and then looks again. Fails at the timeout, and at
 * once if no pause could help. */
bool plan_await_answer(Plan *plan, const Step *step, PollTimer *timer, Error *err);

/* apply.c */
bool apply_run(Plan *plan, Awaited *awaited, Error *err);

/* apply_step.c */

/* Where one object stands. */
typedef struct {
    const Step *step;
    int tries;
    bool exists;
    Error failure; /* of its last try */
} Application;

/* Tries once, and again at once if somebody else came first. Returns the live object. */
Json *application_try(const Plan *plan, Application *application);
/* Deletes what spec.recreate allows in order to cure the failure, and waits until it is gone. Sets
 * `*has_way` if there was something. Otherwise the failure gets the way out. */
bool application_make_way(const Plan *plan, Application *application, bool *has_way, Error *err);

/* create.c: objects that are in no manifest. */

/* `run` is ANNOTATION_HOOK_RUN, or NULL. */
Json *create_body(const Target *target, const Object *object, const char *run);
/* Runs a step of WAVE_PREPARE, or one that starts a hook. `*live` gets the object, if it is known.
 */
bool create_run(const Plan *plan, const Step *step, Json **live, Error *err);

/* hooks.c */
bool hooks_run(Plan *plan, Wave wave, Error *err);

/* removal.c: saves, deletes and retains as the wave's steps say, and adds to `plan->going`. */
bool removal_run(Plan *plan, Wave wave, Error *err);

/* leave.c: Helm's next upgrade puts the CRD in a manifest. So this merge patch gives it the keep
 * annotation, or a rollback to one of Keelson's revisions would delete it; and makes its fields
 * Helm's, or the apply of a changed definition would conflict. */
Json *leave_make_patch(const Json *crd);

/* retain.c */
bool retain_run(Plan *plan, const Step *step, Error *err);
/* Tells a StatefulSet to leave its claims. */
bool retain_claims_of(Plan *plan, const Step *step, Error *err);

/* retire.c */
bool retire_run(Plan *plan, Error *err);

/* save.c */

/* Snapshots the custom resources that go by these steps, but for those in `saved`. */
bool save_steps(const Target *target, const Observed *observed, const Step *steps, size_t count,
                TextSet *saved, Error *err);
/* All of a CRD's objects, but for those that are unchanged since an earlier call in the series. */
bool save_all_of(const Target *target, const char *name, Error *err);

/* ownership.c: each replaces `*live` with the object as written. */

/* Notes an adoption, and ends a retention. */
bool ownership_take(const Target *target, const Step *step, Json **live, Error *err);
/* Makes the fields of earlier managers the apply's. */
bool ownership_take_fields(const Target *target, const Object *object, Json **live, Error *err);
