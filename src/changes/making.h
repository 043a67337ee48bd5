/* What the files that make a change set share. */
#pragma once

#include "keelson/changes/change_set.h"
#include "keelson/changes/owner_graph.h"

typedef VECTOR(Step) Steps;

/* The cluster as the steps so far will leave it. */
typedef struct {
    const Observed *observed;
    const Desired *desired;
    const ChangeSpec *spec;
    ChangeSet *changes;
    TextSet asked;
    TextSet written; /* keys: these are there, and are the release's */
    TextSet made;    /* those among them that are new */
    TextSet deleted; /* keys */
    TextList going;  /* UIDs */
    TextSet going_set;
    TextSet going_late; /* of those, what an uninstall deletes only after its CRDs */
    TextSet doomed_crds;
    TextSet cleared_kinds; /* the resources of which spec.recreate prunes some early */
    TextSet referred_to;   /* keys; these two are filled before what leaves is judged */
    bool leaves_data;
    bool takes_snapshot;
} Making;

/* making.c */

bool making_has_wave(const Making *making, Wave wave);
void making_ask(Making *making, Question question);
/* Answers the sighting if it can be gone by. If not, `step` is left undecided. */
const Sighting *making_look(Making *making, Question question, Step *step);
bool making_finds_present(const Making *making, const Object *object, const Sighting *sighting);
/* Takes `step` over, and notes what it leaves. */
void making_add(Making *making, Step step);
void making_note_going(Making *making, const char *uid);
/* Leaves the step undecided by a failed look. */
void step_put_off(Step *step, const Error *failure);

/* applying.c */

/* Whether a dry run of the object would tell anything. */
bool making_may_try(const Making *making, const Object *object);
void making_prepare(Making *making);
void making_apply(Making *making);

/* hooks.c */
void making_run_hooks(Making *making, Wave wave);

/* deleting.c */

/* Adds a step with no action for each object of earlier revisions that this one lacks, the last
 * first. */
void making_list_leaving(const Making *making, Steps *steps);
/* Gives a verdict to each of the steps, which have their objects and occasions and would be deleted
 * together. Each is then STEP_NONE, STEP_DELETE, STEP_RETAIN or STEP_UNDECIDED; or STEP_REFUSE with
 * only a reason; or STEP_APPLY for a hook that is updated in place. */
void making_judge_deletions(Making *making, Step *steps, size_t count);
/* Tells whether the step's dependents are known. If not, it is left undecided. */
bool making_knows_dependents(Making *making, Step *step, const Sighting *sighting);
/* The dependents, with those doomed that are going already. */
OwnerGraph making_graph(const Making *making);
/* Adds the doomed objects below `uid` to those that the step collects. */
void step_collect(Step *step, OwnerGraph *graph, const char *uid);
/* Notes what goes by a step that has its verdict. */
void making_note_deletion(Making *making, const Step *step);
/* Asks for a dry run of a deletion, where that is wanted. */
void making_try_deletion(Making *making, const Step *step);

/* keeping.c */

/* Fills `referred_to` and `leaves_data`. */
void making_survey_leaving(Making *making, const Steps *leaving);
/* Adds what the verdicts on those objects show. Tells whether that is news. */
bool making_note_left_data(Making *making, const Step *steps, size_t count);
/* Whether a dependent is a volume that holds data. */
bool making_finds_volume(const Making *making, const Bystander *dependent);
/* Adds the steps that let the volumes of a workload stay, which come before its deletion. */
void making_spare_volumes(Making *making, const Step *deletion);

/* namespaces.c: decides again on a Namespace that is to be deleted, by what is left in it. */
void making_judge_namespace(Making *making, Step *step);

/* retiring.c */

/* Whether the CRD of this name is one that the release lets go of. */
bool making_owns_crd(const Making *making, const char *crd);
/* Whether the CRD of this name is going to be deleted with its objects. */
bool making_dooms_crd(const Making *making, const char *crd);
/* Adds a step for each CRD that the release lets go of. */
void making_retire(Making *making, Steps *steps);

/* judging.c: once all steps are there, refuses those whose dry run was rejected for good. */
void making_judge_rejections(Making *making);
