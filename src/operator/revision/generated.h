/* What a new revision notes of its generated values. */
#pragma once

#include "revision.h"

/* Whether the revision that is about to be rendered makes all of them anew. */
bool generated_are_renewed(const Ledger *ledger);
/* Fills the entry's `generated` and the record from the renderer's `report`. */
void generated_take(const Target *target, Ledger *ledger, Revision *revision, const Json *report);
