/* A release's revisions: Helm's records, the history that vouches for them, and their signing.
 * records.h, signature.h and recovery.h work on it. */
#pragma once

#include "keelson/base/text_set.h"
#include "keelson/release/record.h"
#include "pass/reporter.h"

/* Set the members down to `reporter`, which are borrowed, and zero the rest. */
typedef struct {
    const Spec *spec;
    const Release *target; /* where the records are */
    const SigningKeys *keys;
    History *history; /* in the reporter's status */
    Reporter *reporter;
    int restore_seconds; /* how long a restored ChartRelease may wait for its records or their key
                          */
    RecordHeads records;
    TextSet deployed_refs; /* for records_have_deployed() */
    bool has_deployed_refs;
} Ledger;

void ledger_clear(Ledger *ledger);
/* InstallFailed or UpgradeFailed, whichever a failure would be. */
Reason ledger_failure_reason(const Ledger *ledger);
