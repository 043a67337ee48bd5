/* One write of one object, as the field manager "helm"; see docs/development/applying.md. */
#pragma once

#include "keelson/cluster/target.h"

/* Writes `body` over `live`, which is NULL if there is none. That is a server-side apply, or else
 * an update with the repairs that the object needs. Fails with CAUSE_IMMUTABLE if the object is
 * valid but the change is not. */
Json *write_object(const Target *target, const Object *object, const Json *body, const Json *live,
                   Error *err);
/* Takes the same path. `dropped` is as in Trial. Of a new object, it gives only the metadata. */
Json *write_dry_run(const Target *target, const Object *object, const Json *body, const Json *live,
                    TextList *dropped, Error *err);

/* Whether a write has failed because the object is no longer `live`. */
bool write_is_beaten(const Error *failure);

/* Completes "waiting for ...". */
char *write_describe_trouble(const Object *object, const Error *trouble);
/* Pauses before a write that failed with `trouble` is tried again. */
bool write_await(const Target *target, PollTimer *timer, const Object *object, const Error *trouble,
                 Error *err);
