/* Writes an object that the API server does not take as a server-side apply: with a create or an
 * update, as Helm 3 does. The release then owns its fields as if it had applied them. */
#pragma once

#include "keelson/cluster/target.h"
#include "keelson/kube/write.h"

/* Set the members up to `remarks`, which are borrowed, and zero that. */
typedef struct {
    const Target *target;
    const Object *object;
    const Json *body;
    const Json *live; /* NULL if there is none */
    KubeFlags flags;
    bool renames_versions;      /* managedFields name an API version that the object does not fit */
    bool keeps_what_is_refused; /* a field that cannot take the body's value stays as it is */
    KubeRemarks remarks;        /* on the last request */
} Rewrite;

/* Returns the object as written. */
Json *rewrite_run(Rewrite *rewrite, Error *err);
/* Whether the server would create the object, if there were none of its name. If not, says why.
 * `dropped` may be NULL, and is as in Trial. */
bool rewrite_is_valid_as_new(const Target *target, const Object *object, const Json *body,
                             TextList *dropped, Error *err);
void rewrite_clear(Rewrite *rewrite);
DEFINE_SCOPED(Rewrite, rewrite_clear)
