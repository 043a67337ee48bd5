#include "reading.h"

#include "../plan/planner.h"
#include "pass/abroad.h"
#include "pass/records.h"
#include "pass/report.h"
#include "pass/secrets.h"
#include "revision/secret_values.h"

bool reading_open(Reading *reading, Kube *kube, const Json *resource, Error *err)
{
    reading->shared = operator_make(kube);
    Reconcile *r = reconcile_new(&reading->shared, &reading->job, &turns_alone, &report_to_nobody,
                                 json_copy(resource));
    reading->r = r;
    r->target.budget = NULL;
    r->ledger.may_lack_keys = true;
    secret_values_recall(&r->home, &r->target, NULL, &r->reporter);
    return abroad_connect(r, NULL, err) && records_list_consistently(&r->ledger, err);
}

void reading_clear(Reading *reading)
{
    reconcile_free(reading->r);
    operator_clear(&reading->shared);
}

Record *reading_load(Reading *reading, int revision, Error *err)
{
    Record *record = record_load(&reading->r->target, revision, err);
    if (record)
        secrets_recall(record, &reading->r->reporter.secrets);
    else if (err->kind == ERROR_NOT_FOUND)
        error_set_kind(err, ERROR_NOT_FOUND,
                       "revision %d has no record; `keelson history` lists those that do",
                       revision);
    return record;
}

Json *reading_hide(const Reading *reading, Json *result)
{
    plan_hide_secrets(&reading->r->reporter.secrets, result);
    return result;
}
