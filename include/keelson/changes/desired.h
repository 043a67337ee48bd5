/* What a release is to become, and by which rules. Everything here is borrowed. */
#pragma once

#include "keelson/changes/verdict.h"
#include "keelson/crd/ownership_labels.h"
#include "keelson/crd/plan.h"
#include "keelson/json/target_selector.h"
#include "keelson/object/hook.h"
#include "keelson/object/marks.h"

/* The parts of a change set. A wave begins when the one before it has ended. */
typedef enum {
    WAVE_CRDS,
    WAVE_PREPARE, /* spec.createNamespace, and what crds/ holds that is no CRD */
    WAVE_PRE_HOOKS,
    WAVE_APPLY,
    WAVE_DELETE_CUSTOM, /* awaited, so that their controller can still finalize them */
    WAVE_DELETE,
    WAVE_POST_HOOKS,
    WAVE_TESTS,
    WAVE_RETIRE_CRDS, /* an uninstall has it before WAVE_DELETE, while their controller runs */
    WAVE_COUNT,
} Wave;

/* A set of waves. */
typedef unsigned Waves;
#define WAVE_BIT(wave) (1U << (wave))
#define WAVES_THAT_DELETE (WAVE_BIT(WAVE_DELETE_CUSTOM) | WAVE_BIT(WAVE_DELETE))

typedef enum {
    PURPOSE_INSTALL,
    PURPOSE_UPGRADE,
    PURPOSE_ROLL_BACK,
    PURPOSE_REPAIR, /* of drift */
    PURPOSE_UNINSTALL,
} Purpose;

/* One of the release's CRDs that it lets go of. */
typedef struct {
    Object crd; /* the live one, without its schemas */
    bool is_owned;
    bool goes_to_helm; /* it is templated, and the release is left to Helm */
    char *keep_reason; /* why it stays whatever its objects, or NULL */
    bool may_delete_objects;
    bool is_announced; /* an event says so if it stays */
    CrdParting parting;
} Retiree;

typedef VECTOR(Retiree) Retirees;

/* "GROUP/KIND" of the objects that a CRD defines. */
char *retiree_kind(const Object *crd);
void retirees_clear(Retirees *retirees);

/* The objects must be located, and each be there once. */
typedef struct {
    Purpose purpose;
    Waves waves; /* those that are still to run */
    const CrdPlan *crds;
    Manifest prepared; /* each is created if it is absent */
    Manifest objects;
    Hooks hooks;
    const char *occasion; /* tells this run of the hooks from all others */
    Manifest earlier;     /* what earlier revisions have */
    Retirees retirees;

    /* Of the revision's entry in the history. The lists hold keys, and may be NULL. */
    const TextList *crds_folder;
    const TextList *looked_up;
    bool is_unrequested;

    /* To decide one step again: its members of these names. */
    Object *only;
    const Hook *only_hook;
    bool only_ends_hook;
    const char *only_uid; /* if not NULL, an object with another UID counts as gone */
} Desired;

/* The members of the spec that bear on a change set. These are borrowed too. */
typedef struct {
    ReleaseName release;
    const char *snapshot_namespace;
    RetainFlags retain;
    TargetSelectors disposable;
    bool purges;
    bool take_ownership;
    bool dry_runs;
} ChangeSpec;

/* As `keelson plan` prints it. */
const char *wave_name(Wave wave);
/* The hooks' event in a wave, such as "pre-upgrade"; NULL for a wave without hooks. */
const char *wave_event(Wave wave, Purpose purpose);

/* ANNOTATION_HOOK_RUN for the hooks of a wave. */
char *desired_hook_run(const Desired *desired, Wave wave);
