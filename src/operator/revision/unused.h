/* The user's values that a revision does not read, and spec.unusedValues. A record lists its own,
 * outside what its digest covers, so that the next revision can tell which this one read. */
#pragma once

#include "revision.h"

enum {
    CAUSE_LOST_SETTING = SOURCE_CAUSE_END /* of ValuesInvalid: the chart renders, without it */
};

/* For a new render: sets its `unused` from the renderer's `report`, and notes them in its record.
 */
void unused_take(const Reporter *reporter, Revision *revision, const Json *report);
/* Marks those that the deployed revision read. Under `Fail` it refuses them, with
 * CAUSE_LOST_SETTING.
 */
bool unused_check(const Target *target, Ledger *ledger, Revision *revision, Error *err);
/* After that: the names of those, for a message; "" if there are none. */
char *unused_name_lost(const Revision *revision);
/* Records a warning event, if there are any. */
void unused_announce(Reporter *reporter, const Revision *revision);
/* [{path, readBefore, hint}], of a new or a stored revision. */
Json *unused_describe(const Reporter *reporter, const Revision *revision);
