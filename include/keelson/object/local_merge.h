/* What a server-side apply would make of a live object, worked out here from its managedFields, for
 * a body that the server does not take as an apply. */
#pragma once

#include "keelson/json/json.h"

/* A part of the live object that the chart does not set, and that stays. */
typedef struct {
    const Json *node; /* both are in `merged` */
    const Json *parent;
    bool is_owned; /* by another field manager; otherwise it is a default */
    bool is_suspect;
    bool is_dropped;
} Carried;

typedef struct {
    Json *merged;
    VECTOR(Carried) carried; /* each comes after those inside it */
} LocalMerge;

/* The merge compares each member of a list or a map with the others, and must not hold up the loop.
 */
bool local_merge_is_affordable(const Json *body, const Json *live);
/* Entries of `body` that repeat a key all stay. `entries` is live's managedFields, as
 * field_managers_settle() leaves them. */
LocalMerge local_merge_make(const Json *body, const Json *live, const Json *entries);
/* Marks what may be the reason why the server finds the field at `path` invalid: the carried part
 * that the field is in, or else those in and beside it. */
void local_merge_suspect(LocalMerge *merge, const char *path);
/* Gives the field at `path` the value that it has in `live`. False if it has that already, or
 * cannot be found. It ends the life of `carried`. */
bool local_merge_keep_live(LocalMerge *merge, const Json *live, const char *path);
/* A copy of `merged` without the dropped parts. */
Json *local_merge_result(const LocalMerge *merge);
void local_merge_clear(LocalMerge *merge);
DEFINE_SCOPED(LocalMerge, local_merge_clear)
