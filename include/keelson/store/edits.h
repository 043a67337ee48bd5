/* The fields of a custom resource that somebody other than the release has set, outside its
 * metadata and status, as its managedFields show. No I/O. */
#pragma once

#include "keelson/json/json.h"

/* Everything is borrowed, for the length of one call. */
typedef struct {
    const char *manager;
    const TextList *path; /* the keys that lead to it in a field set; see object/field_set.h */
    const Json *value;
} Edit;

/* Who made it: the manager's name without a version, and "kubectl" for all of kubectl's. */
char *edit_author(const Edit *edit);

/* If an object has no managedFields, all its fields count. */
void edits_visit(const Json *object, void (*visit)(const Edit *edit, void *argument),
                 void *argument);

/* A copy whose edits are only those that `keeps` picks, or NULL if it picks none. Of an object of
 * the release, nothing else is left but its name. Any other object stays whole, since no chart
 * would make it again. `*dropped` is set if an edit is left out. */
Json *edits_select(const Json *object, bool (*keeps)(const Edit *edit, void *argument),
                   void *argument, bool *dropped);

/* Whether a later state of the object has the same value, or one that the same author has set. */
bool edit_is_superseded(const Edit *edit, const Json *later);
/* A copy of `live` with those edits of `saved` that it does not supersede. */
Json *edits_put_back(const Json *saved, const Json *live);
