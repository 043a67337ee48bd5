/* What a new revision notes of its generated values. */
#pragma once

#include "keelson/renderer/renderer.h"
#include "revision.h"

/* Whether the revision that is about to be rendered makes all of them anew. */
bool generated_are_renewed(const Ledger *ledger);
/* If that revision is a rotation: adds the keys of the Secrets with generated values that its chart
 * reads back with `lookup`. */
void generated_list_read_back(const Ledger *ledger, const TextList *looked_up, TextList *keys);
/* {key: data} of the generated values in the Secrets of a rendering. */
Json *generated_extract(const Target *target, const Rendering *rendering);
/* Fills the entry's `generated` and the record from the renderer's `report`. */
void generated_take(const Target *target, Ledger *ledger, Revision *revision, const Json *report);
