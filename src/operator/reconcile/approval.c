#include "approval.h"

#include <string.h>

#include "decide/hold.h"
#include "keelson/renderer/renderer.h"
#include "pass/report.h"
#include "revision/unused.h"

/* A Helm release whose install has failed has objects too. */
static const RecordHead *find_replaced(const Ledger *ledger)
{
    const RecordHead *head = record_heads_deployed(&ledger->records);
    if (head)
        return head;
    head = record_heads_latest(&ledger->records);
    bool is_helms = head && !entry_is_own(history_latest(ledger->history));
    return is_helms && !text_equal(head->status, "uninstalled") ? head : NULL;
}

static bool has_deployed(const History *history)
{
    VECTOR_EACH (entry, history)
        if (entry_is_own(entry) && entry_is_deployed(entry))
            return true;
    return false;
}

/* Leaves `*opens` NULL while an upgrade may begin. */
static bool find_opening(const Reconcile *r, char **opens, Error *err)
{
    const Json *windows = json_at(r->home.resource, "spec", "windows");
    if (!json_first(windows))
        return true;
    AUTO(Json) question = json_build("{'windows': %j, 'now': %s}", windows, clock_timestamp().text);
    AUTO(Json) answer = renderer_ask(FRAME_WINDOWS, question, r->target.budget, err);
    if (!answer)
        return error_wrap(err, "spec.windows") || reason_give(REASON_VALUES_INVALID, err);
    *opens = json_at(answer, "opens") ? text_copy(json_text(answer, "opens")) : NULL;
    return true;
}

/* For its approval if there are `causes`, and then for its window. */
static bool hold(Reconcile *r, const Revision *revision, const Upgrade *upgrade,
                 const TextList *causes, Error *err)
{
    Pending *pending = &r->reporter.status.pending;
    if (!find_opening(r, &pending->not_before, err))
        return false;
    if (!causes->count && !pending->not_before)
        return true;
    pending->digest = text_copy(revision->digest.text);
    pending->summary = hold_summarise(upgrade);
    if (!causes->count) {
        report_come_back(&r->reporter,
                         SECONDS(clock_parse_timestamp(pending->not_before) - time(NULL)));
        error_set(err, "the upgrade waits for the next of spec.windows, which opens at %s",
                  pending->not_before);
        return reason_give(REASON_OUTSIDE_WINDOW, err);
    }
    AUTO(char) joined = text_list_join(causes, ". Also, ");
    error_set(err,
              "the upgrade is held, since %s. To let it go ahead as it is, run: kubectl annotate "
              "chartrelease %s -n %s --overwrite " ANNOTATION_APPROVE "=%s",
              joined, r->spec->name, r->spec->namespace, pending->digest);
    return reason_give(REASON_AWAITING_APPROVAL, err);
}

/* A plan has to give the same digest without the signing key. So inputs from Secrets are keyed with
 * the UID of the replaced record, which takes the right to read Secrets too. */
static Digest digest_upgrade(const Spec *spec, const RecordHead *head, const Revision *revision,
                             Upgrade upgrade)
{
    const char *uid = json_text(head->identity, "uid");
    const char *whole = revision->inputs.whole.text;
    AUTO(char) inputs =
        *revision->inputs.public.text ? signing_hmac(uid, strlen(uid), whole) : text_copy(whole);
    HistoryEntry next = revision->entry;
    next.inputs = inputs;
    upgrade.next = &next;
    return hold_digest(spec->key, head->revision, &upgrade);
}

bool approval_check(Reconcile *r, Revision *revision, Error *err)
{
    shape_clear(&pending_shape, &r->reporter.status.pending);
    const RecordHead *head = find_replaced(&r->ledger);
    if (!head)
        return true;
    const HistoryEntry *deployed = history_find(r->ledger.history, head->revision);
    const Plan *plan = &revision->rollout.plan;
    AUTO(char) lost_values = unused_name_lost(revision);
    Upgrade upgrade = {
        .next = &revision->entry,
        .changes = &plan->changes,
        .rendered = plan->desired.objects.count,
        .config = revision->config,
        .silent_sources = &revision->silent_sources,
        .unmatched_patches = revision->unmatched_patches,
        .lost_values = lost_values,
        .deployed = entry_is_own(deployed) ? deployed : NULL,
        .takes_over = !has_deployed(r->ledger.history),
        .next_record = revision->record->content,
    };
    revision->digest = digest_upgrade(r->spec, head, revision, upgrade);
    SCOPED(TextList) causes = {0};
    if (text_equal(r->spec->approved, revision->digest.text))
        return hold(r, revision, &upgrade, &causes, err);

    AUTO(Record) record = NULL;
    if (hold_needs_record(r->spec->approval, &upgrade) &&
        !record_find(&r->target, head->revision, &record, err))
        return error_wrap(err, "reading the deployed revision");
    upgrade.deployed_record = record ? record->content : NULL;
    hold_list_causes(r->spec->approval, &upgrade, &causes);
    return hold(r, revision, &upgrade, &causes, err);
}
