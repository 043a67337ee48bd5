/* Which edits of old snapshots a newer snapshot has too. No I/O.
 *
 * First ask about every object of the old snapshots. Then go through all snapshots from the newest
 * to the oldest, and note their objects. Only digests of what was asked about are held. */
#pragma once

#include "keelson/store/edits.h"

enum {
    /* What a program has set alike in this many newer snapshots, on whichever objects, is its
     * default. Otherwise objects that are named anew for each revision would pile up. */
    COPIES_OF_A_DEFAULT = 5
};

/* Zeroed means that nothing has been asked. */
typedef struct {
    VECTOR(struct CopyQuestion) questions;
    uint32_t snapshot; /* the number of the one that is being noted, from 1 */
    uint32_t id;       /* likewise for its id, which several may share */
} Copies;

void copies_ask(Copies *copies, const Json *object);
/* Takes back all questions but the first `count`. */
void copies_forget(Copies *copies, size_t count);
void copies_begin_snapshot(Copies *copies, bool has_new_id);
void copies_note(Copies *copies, const Json *object);
/* Whether a snapshot that was begun before the present one has the edit's value, or a later value
 * of the same author's, or shows that it is a default. */
bool copies_have(const Copies *copies, const Json *object, const Edit *edit);

/* The bytes that it holds. */
size_t copies_size(const Copies *copies);
void copies_clear(Copies *copies);
DEFINE_SCOPED(Copies, copies_clear)
