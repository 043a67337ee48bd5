/* Rewriting a CRD's objects, so that neither their storage nor their managedFields name a version
 * that goes. */
#pragma once

#include "pass/context.h"

/* Set the first five members and zero the rest. */
typedef struct {
    Kube *kube; /* the release's rights */
    Reporter *reporter;
    const Json *crd; /* as it will be: versions that it lacks are taken out of managedFields */
    const char *version;
    bool rewrites_all;
    const Json *live;
    TextList paths;
    size_t done;
} Migration;

void migration_clear(Migration *migration);
DEFINE_SCOPED(Migration, migration_clear)

/* Returns the CRD as it is afterwards. If all objects are rewritten, it has only `version` left in
 * storedVersions. */
Json *migration_run(Migration *migration, const Json *live, Error *err);
/* Shows it in status.crds.migration. */
void migration_note_progress(const Migration *migration, const char *message);
