/* Tells the renderer what the release's objects were, so that it can keep their generated values.
 * It reads records that the history vouches for, and live objects that are no other release's. */
#pragma once

#include "pass/ledger.h"

/* The field of a record that has the draws behind its derived values. */
#define RECORD_GENERATED_ORIGINS "keelson_generated_origins"

/* One revision of the history, or one that a rollback has undone, read when it is first needed. */
typedef struct {
    HistoryEntry entry;
    bool is_loaded;
    Json *objects; /* an array, with its hooks; NULL if the record cannot be vouched for */
    Json *origins;
} Recalled;

/* Set the first three members, and zero the rest. */
typedef struct {
    const Target *target;
    Ledger *ledger;
    bool forgets;               /* all values are to be made anew */
    bool hides_names;           /* in `failure`, since they may come from a Secret */
    VECTOR(Recalled) revisions; /* the latest first */
    Error failure;              /* of a read, which so failed the render */
} Recall;

/* A RenderLookup for FRAME_RECALL, whose argument is a Recall. */
Json *recall_answer(const Json *question, void *argument, Error *err);
void recall_clear(Recall *recall);
DEFINE_SCOPED(Recall, recall_clear)
