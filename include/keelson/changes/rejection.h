/* Whether the rejection of a dry run foretells that of the real apply.
 *
 * A dry run sees the cluster as it is, and the apply sees it after the CRDs, the pre hooks and the
 * revision's other objects. Whatever those may cure is left for the apply to find out. */
#pragma once

#include "keelson/base/error.h"
#include "keelson/object/cause.h"

/* What the rest of the revision does. */
typedef struct {
    bool runs_code;         /* a pre hook can do anything, such as delete the object */
    bool awaits_code;       /* and it has ended before the next step */
    bool changes_rights;    /* it creates or changes a role or a binding */
    bool changes_mutation;  /* likewise, a mutating webhook or policy */
    bool affects_admission; /* it has a webhook, a policy, a quota or a class, or the like */
    size_t services;
} RevisionEffects;

/* Counts one of the revision's objects in. */
void revision_effects_add(RevisionEffects *effects, const char *kind, bool changes);
void revision_effects_add_hook(RevisionEffects *effects, const char *kind);

typedef struct {
    ErrorKind kind;
    KubeCause cause;
    bool exists;
    bool is_custom;
    /* The apply will not meet the object as the dry run did: it is a hook too, is rendered twice,
     * or has fields of an earlier manager that are about to be removed. */
    bool starts_afresh;
    bool namespace_changes; /* the revision creates or changes its namespace */
    bool names_new_object;  /* it, or the rejection, names an object that the revision creates */
} Rejection;

typedef enum {
    REJECTION_FINAL,
    REJECTION_MAY_PASS,
    REJECTION_FINAL_IF_INVALID_AS_NEW, /* it depends on whether the object could be created */
} RejectionVerdict;

RejectionVerdict rejection_judge(const Rejection *rejection, const RevisionEffects *effects);
