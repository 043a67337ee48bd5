/* How the shadow follows the real render. */
#pragma once

#include "keelson/secrecy/shadow.h"
#include "stand_ins.h"

bool witness_saw_secret(const Witness *witness);

/* Starts a shadow. `stand_ins->originals` also gets what differs in the result of each call. */
const Observer *witness_guide(Witness *witness, const StandIns *stand_ins);
/* Whether both renders have failed, and in the same call. */
bool witness_saw_same_failure(const Witness *witness);
/* For a shadow that has broken off: adds the result of each call that it did not reach, and that
 * drew a value, found a Secret or was given one of the texts. */
void witness_add_unreached(const Witness *witness, const StandIns *stand_ins);
