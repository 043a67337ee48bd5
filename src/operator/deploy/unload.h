/* A wait may be long, and many releases may wait at once, so each frees its record and its manifest
 * first, and reads the record again afterwards. */
#pragma once

#include "revision/revision.h"

typedef struct {
    Json *hooks; /* whose entries hold results that are not saved yet */
    char *resource_version;
} UnloadedRecord;

/* Frees the revision's record and manifest. */
UnloadedRecord revision_unload(Revision *revision);
/* `waited` is how the wait went. The record stays NULL if it cannot be read, and the next pass then
 * goes on after a stage that is done. */
bool revision_reload(Ledger *ledger, Revision *revision, UnloadedRecord *unloaded, bool waited,
                     Error *err);
void unloaded_record_clear(UnloadedRecord *unloaded);
DEFINE_SCOPED(UnloadedRecord, unloaded_record_clear)
