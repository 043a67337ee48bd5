/* Whether a release may write an object that exists. */
#pragma once

#include "keelson/object/manifest.h"
#include "keelson/object/marks.h"

/* Zeroed is an object with no marks. */
typedef struct {
    bool is_marked;  /* Helm's annotations name the release */
    bool is_created; /* ANNOTATION_CREATED_FOR does */
    bool is_retained;
    bool has_helm_owner;
    bool is_hook;
    bool is_written_by_helm;
    bool has_other_owner; /* see marks_name_another() */
    char *holder;         /* see marks_read_holder() */

    /* These take further looks, and are needed only where the functions below say so. */
    bool is_deployed; /* a deployed revision that Keelson vouches for has it */
    bool was_hook;    /* a revision in the history has a hook of its name, or its List's */
    bool holder_is_gone;
} Ownership;

Ownership ownership_read(const ReleaseName *release, const Object *object, const Json *live);
void ownership_clear(Ownership *ownership);
DEFINE_SCOPED(Ownership, ownership_clear)

bool ownership_needs_deployed(const Ownership *ownership);
bool ownership_needs_hooks(const Ownership *ownership);
bool ownership_needs_holder(const Ownership *ownership);

/* Whether a prune or an uninstall may delete it. */
bool ownership_lets_delete(const Ownership *ownership);
/* Whether a revision may apply it without spec.takeOwnership. */
bool ownership_lets_apply(const Ownership *ownership);
/* Likewise, whether a hook may replace it. */
bool ownership_lets_hook(const Ownership *ownership, bool is_custom);

/* Fails with ERROR_CONFLICT and the way out. `otherwise` is said if no release holds it. */
bool ownership_refuse(const Ownership *ownership, const char *otherwise, Error *err);
