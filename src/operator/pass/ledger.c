#include "ledger.h"

void ledger_clear(Ledger *ledger)
{
    record_heads_clear(&ledger->records);
    text_set_clear(&ledger->deployed_keys);
}

Reason ledger_failure_reason(const Ledger *ledger)
{
    return record_heads_deployed(&ledger->records) ? REASON_UPGRADE_FAILED : REASON_INSTALL_FAILED;
}
