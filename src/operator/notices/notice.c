#include "notice.h"

enum {
    MESSAGE_LIMIT = 2000
};

const char *severity_name(Severity severity)
{
    static const char *const names[SEVERITY_COUNT] = {"info", "warning", "error"};
    return names[severity];
}

static bool is_reason(const Condition *condition, Reason reason)
{
    return text_equal(condition->reason, reason_name(reason));
}

static bool is_on_the_way(const Status *status, const Condition *ready)
{
    return is_reason(ready, REASON_PROGRESSING) || is_reason(ready, REASON_DEPENDENCY_NOT_READY) ||
           (is_reason(ready, REASON_VALUES_INVALID) &&
            !status_condition(status, CONDITION_STALLED));
}

static Severity severity_of(const Status *status, const Condition *condition)
{
    if (text_equal(condition->status, "True") || is_reason(condition, REASON_OUTSIDE_WINDOW))
        return SEVERITY_INFO;
    bool is_meant = is_reason(condition, REASON_AWAITING_APPROVAL) ||
                    (is_reason(condition, REASON_ROLLED_BACK) &&
                     entry_is_requested_rollback(history_latest(&status->history)));
    return is_meant ? SEVERITY_WARNING : SEVERITY_ERROR;
}

/* The message is no part of it, since it changes from one attempt to the next. */
static Digest state_of(Concern concern, const Status *status, const Condition *condition)
{
    const HistoryEntry *latest = history_latest(&status->history);
    if (concern == CONCERN_HEALTH)
        return digest_of_text(text_or_empty(condition->status));
    AUTO(Json) state =
        json_build("[%s, %d, %s, %s]", condition->reason, latest ? latest->revision : 0,
                   status->attempted_version, status->pending.digest);
    return json_digest(state);
}

bool notice_read(Notice *notice, Concern concern, const Json *resource, const Status *status)
{
    const Condition *condition =
        status_condition(status, concern == CONCERN_READY ? CONDITION_READY : CONDITION_HEALTHY);
    if (!condition || is_on_the_way(status, condition))
        return false;
    const Json *metadata = json_at(resource, "metadata");
    *notice = (Notice){
        .state = state_of(concern, status, condition),
        .concern = concern,
        .severity = severity_of(status, condition),
        .is_trouble = !text_equal(condition->status, "True"),
        .namespace = text_copy(json_text(metadata, "namespace")),
        .name = text_copy(json_text(metadata, "name")),
        .uid = text_copy(json_text(metadata, "uid")),
        .labels = json_copy(json_at(metadata, "labels")),
        .reason = text_copy(text_or_empty(condition->reason)),
        .message = text_printable(text_or_empty(condition->message), MESSAGE_LIMIT),
        .revision = status->revision,
        .time = clock_timestamp(),
    };
    chart_id_replace(&notice->chart, &status->chart);
    return true;
}

void notice_clear(Notice *notice)
{
    char *texts[] = {notice->namespace, notice->name, notice->uid, notice->reason, notice->message};
    for (size_t i = 0; i < LENGTH(texts); i++)
        free(texts[i]);
    json_free(notice->labels);
    chart_id_clear(&notice->chart);
    *notice = (Notice){0};
}
