/* status.retained. The annotation on each object is what protects it; the list only shows them. */
#pragma once

#include "api/status.h"
#include "keelson/base/secret_texts.h"
#include "keelson/execute/plan.h"

/* Adds the objects that the plan has retained, with a mask for what is secret in their names. */
void retained_note(RetainedObjects *retained, const SecretTexts *secrets, const Plan *plan);
/* Drops those that are gone, or that a revision has rendered again. */
void retained_refresh(RetainedObjects *retained, const Target *target);

/* "PersistentVolumeClaim a/b, Secret a/c and 3 more" */
char *retained_describe(const RetainedObjects *retained);

/* These two add objects that have only their names. */
bool retained_list_objects(const Target *target, const RetainedObjects *retained, Manifest *objects,
                           Error *err);
/* Those in the release's namespace, by their label: an uninstall leaves no status behind. */
bool retained_find_objects(const Target *target, Manifest *objects, Error *err);
