/* Owner references that name an API version which is about to go.
 *
 * The garbage collector looks an owner up at the version in the reference. Just after that version
 * has gone it is told 404, takes the owner for deleted, and deletes the dependent. Later it cannot
 * look the owner up at all, and never collects the dependent. */
#pragma once

#include "keelson/cluster/target.h"

/* Points the references to `crd`'s kind at `version`, where they name one that `crd` does not
 * serve. It does so in claims and custom resources, and in the objects between those and their
 * owners. An object that may not be changed gives a warning. */
bool owner_references_move(const Target *target, const Json *crd, const char *version, Error *err);
