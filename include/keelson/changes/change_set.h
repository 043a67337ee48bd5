/* All that is to be done to a release's objects, in order. `keelson plan` prints a change set and
 * the executor runs it. There is no I/O in this folder.
 *
 * changes_make() takes nothing for granted. Where it needs to know more than has been observed, it
 * leaves the step undecided and asks; its caller looks, and calls it again. */
#pragma once

#include "keelson/changes/desired.h"
#include "keelson/changes/observed.h"

typedef enum {
    STEP_NONE, /* it is as it should be, or is already being deleted */
    STEP_CREATE,
    STEP_CHANGE,
    STEP_APPLY, /* a write that changes no content, as far as is known */
    STEP_RECREATE,
    STEP_DELETE,
    STEP_RETAIN,
    STEP_DISOWN, /* a CRD stays, with no owner */
    STEP_UNDECIDED,
    STEP_REFUSE,
} StepAction;

/* It borrows from the Desired and the Observed, and so lasts only while both are unchanged. */
typedef struct {
    Wave wave;
    StepAction action;
    Object *object;
    char *reason;     /* completes "because"; NULL where the action says it all */
    Error failure;    /* why it is refused, or which look has failed */
    bool is_rejected; /* the API server is what refuses it */
    char *doubt;      /* a dry run's rejection that the steps before it may cure */

    const Hook *hook;
    bool ends_hook;
    bool makes_way; /* it prunes early, for the next step that does not */
    const Retiree *retiree;
    bool adopts;    /* it is the release's only through spec.takeOwnership */
    bool detaches;  /* a volume that is retained loses its owners */
    bool redefines; /* of a CRD: more than its labels and annotations change */
    bool is_terminating;
    bool orphans; /* what a deleted object owns stays */
    bool saves;   /* the custom resources that go are put in a snapshot first */
    Occasion occasion;
    VECTOR(const Bystander *) collected; /* what the garbage collector takes with it */
    VECTOR(const Bystander *) spared;    /* the volumes that it would take, and that stay */
    size_t other_objects;                /* what a CRD takes with it, beside the release's own */
} Step;

/* As `keelson plan` prints it. */
const char *step_action_name(StepAction action);
bool step_deletes(const Step *step);
/* Hands on its failure, with words that name the step. Returns false. */
bool step_fail(const Step *step, Purpose purpose, Error *err);
void step_clear(Step *step);

typedef enum {
    ASK_OBJECT,     /* a Sighting */
    ASK_APPLY,      /* that, and its `apply` */
    ASK_CREATION,   /* that, and its `creation` */
    ASK_DELETION,   /* the `deletion` of one that is sighted */
    ASK_DEPENDENTS, /* of one that is sighted; for a CRD, of all its objects too */
    ASK_OCCUPANTS,  /* of a Namespace or a CRD that is sighted */
} QuestionKind;

typedef struct {
    QuestionKind kind;
    Object *object;
    const Hook *hook; /* that it is part of, or NULL */
    bool dry_run;     /* whether the API server is to try the write */
} Question;

typedef VECTOR(Question) Questions;

typedef struct {
    VECTOR(Step) steps;
    Questions questions; /* the steps count only when there are none */
    Manifest crds;       /* the objects of the steps in WAVE_CRDS, which have only their names */
} ChangeSet;

ChangeSet changes_make(const Observed *observed, const Desired *desired, const ChangeSpec *spec);

/* The first step with this action, or NULL. */
const Step *changes_find(const ChangeSet *changes, StepAction action);
/* Whether the first write may be made. Fails if a step is refused, or is undecided by a failed look
 * that no step can cure. */
bool changes_check(const ChangeSet *changes, Purpose purpose, Error *err);
void changes_clear(ChangeSet *changes);
DEFINE_SCOPED(ChangeSet, changes_clear)
