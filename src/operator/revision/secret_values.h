/* What a pass has to read about the values from Secrets, beside what its render finds. */
#pragma once

#include "inputs.h"
#include "pass/ledger.h"

/* A key that the deployed chart names is no secret, even if the next one has dropped it. */
bool secret_values_recall_keys(Ledger *ledger, Inputs *inputs, Error *err);

/* For a pass that renders nothing: unless the record has them all, adds the values of the Secrets
 * in spec.valuesFrom, as far as they can be read now, to those that the reporter hides. `record`
 * may be NULL. */
void secret_values_recall(const Home *home, const Target *target, const Record *record,
                          Reporter *reporter);
