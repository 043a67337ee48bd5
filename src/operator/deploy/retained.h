/* status.retained. The annotation on each object is what protects it; the list only shows them. */
#pragma once

#include "api/status.h"
#include "keelson/changes/change_set.h"
#include "keelson/kube/client.h"

/* Adds the objects that a wave has retained. */
void retained_note(RetainedObjects *retained, const ChangeSet *changes, Wave wave);
/* Drops those that are gone, or that a revision has rendered again. */
void retained_refresh(RetainedObjects *retained, Kube *kube);
