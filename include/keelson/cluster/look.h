/* The looks that answer a change set's questions. They use the release's rights and write nothing.
 */
#pragma once

#include "keelson/changes/change_set.h"
#include "keelson/cluster/target.h"

/* Reads the object, and puts what it shows in its sighting, beside any trials. `*live` stays NULL
 * if it is absent, and has only metadata unless `whole`. */
bool look_at_object(const Target *target, const Question *question, bool whole, Observed *observed,
                    Json **live, Error *err);
/* Live's managedFields as a takeover would leave them; `*entries` stays NULL if they are so. */
bool look_at_managers(const Target *target, const Object *object, const Json *live, Json **entries,
                      Error *err);

/* dependents.c: answers every ASK_DEPENDENTS among the questions with one search. A kind that the
 * release may not list counts as empty. */
bool look_for_dependents(const Target *target, const Questions *questions, Observed *observed,
                         Error *err);

/* occupants.c: `object` is a Namespace or a CRD. */
bool look_for_occupants(const Target *target, const Object *object, const Observed *observed,
                        Occupants *occupants, Error *err);
