/* A release's revisions: Helm's records, the history that vouches for them, and their signing.
 * records.h, signature.h and recovery.h work on it. */
#pragma once

#include "keelson/store/record.h"
#include "reporter.h"

/* Set the members down to `came_bare`, of which the pointers are borrowed, and zero the rest. */
typedef struct {
    const Spec *spec;
    const Target *target; /* where the records are */
    const SigningKeys *keys;
    History *history; /* in the reporter's status */
    Reporter *reporter;
    bool came_bare;      /* the pass found a finalizer, and no status */
    int restore_seconds; /* how long a restored ChartRelease may wait for its records or their key
                          */
    bool may_lack_keys; /* its caller applies nothing, and may be unable to read the signing keys */
    RecordHeads records;
    TextSet deployed_keys; /* for records_have_deployed() */
    bool has_deployed_keys;
} Ledger;

void ledger_clear(Ledger *ledger);
/* InstallFailed or UpgradeFailed, whichever a failure would be. */
Reason ledger_failure_reason(const Ledger *ledger);
