/* Finding the history of a ChartRelease whose status has none: it was restored from a backup or
 * handed over, or its first pass was cut short. */
#pragma once

#include "pass/context.h"

/* Fills the status from the signed records in the ledger's `records`, or else from the annotation
 * that came with the finalizer. Does nothing if there is a history. */
bool recovery_run(Ledger *ledger, Worker *worker, Error *err);

/* Whether the record of the latest entry is signed as deployed, though the status does not say so
 * yet. */
bool recovery_finds_deployed(const Ledger *ledger);
