#include "decide/release_state.h"

#define FIRST_HOOK_BACKOFF SECONDS(15)
#define LONGEST_HOOK_BACKOFF MINUTES(10)

static bool is_requested_again(const ReleaseObservation *seen)
{
    return !text_equal(seen->latest->request, seen->request);
}

static bool is_asked_for(const ReleaseObservation *seen)
{
    const HistoryEntry *latest = seen->latest;
    if (latest->operation != OPERATION_ROLLBACK)
        return seen->command == COMMAND_RENDER;
    return seen->command == COMMAND_RENDER || seen->command == COMMAND_RESUME ||
           (latest->stage == STAGE_DONE && is_requested_again(seen));
}

bool release_stays_back(const ReleaseObservation *seen)
{
    if (!entry_is_own(seen->latest) || seen->inputs_changed || seen->command == COMMAND_RESUME)
        return false;
    return seen->rolled_back_by_helm ||
           (entry_is_requested_rollback(seen->latest) &&
            seen->latest->revision == seen->latest_record && !seen->uninstalled);
}

/* Sets `*state` if the stored revision will not do. */
static bool needs_revision(const ReleaseObservation *seen, ReleaseState *state)
{
    const HistoryEntry *latest = seen->latest;
    if (!seen->latest_record)
        *state = RELEASE_ABSENT;
    else if (!entry_is_own(latest) || latest->revision != seen->latest_record || seen->uninstalled)
        *state = RELEASE_UNMANAGED;
    else if (seen->inputs_changed)
        *state = RELEASE_OUTDATED;
    else if (seen->rotation_asked)
        *state = RELEASE_ROTATION_ASKED;
    else if (is_asked_for(seen))
        *state = RELEASE_REQUESTED_AGAIN;
    else if (seen->altered)
        *state = RELEASE_ALTERED;
    else if (seen->apis_changed)
        *state = RELEASE_APIS_CHANGED;
    else if (seen->renew_at && seen->now >= seen->renew_at)
        *state = RELEASE_RENEWAL_DUE;
    else
        return false;
    return true;
}

/* A rollback comes at the first failure, unless spec.retries asks for attempts before it. Neither
 * a rollback nor a failed test is rolled back. */
static bool is_time_to_roll_back(const ReleaseObservation *seen)
{
    const HistoryEntry *latest = seen->latest;
    return seen->policy.rolls_back && !seen->cannot_roll_back &&
           latest->operation == OPERATION_UPGRADE && !entry_is_deployed(latest) &&
           latest->failures.count > seen->policy.retries;
}

static ReleaseDecision decide_failed(const ReleaseObservation *seen, ReleaseAction retry)
{
    const Failures *failures = &seen->latest->failures;
    if (is_time_to_roll_back(seen))
        return (ReleaseDecision){RELEASE_FAILED, ACTION_ROLL_BACK};
    if (seen->policy.retries >= 0 && failures->count > seen->policy.retries)
        return (ReleaseDecision){RELEASE_OUT_OF_RETRIES, ACTION_STOP};
    if (seen->attempted || seen->now < clock_parse_timestamp(text_or_empty(failures->retry_at)))
        return (ReleaseDecision){RELEASE_BACKING_OFF, ACTION_STOP};
    return (ReleaseDecision){RELEASE_FAILED, retry};
}

ReleaseDecision release_decide(const ReleaseObservation *seen)
{
    ReleaseState state = RELEASE_DEPLOYED;
    bool stays_back = release_stays_back(seen);
    if (stays_back && (seen->rolled_back_by_helm || seen->altered))
        return (ReleaseDecision){RELEASE_LEFT_ALONE, ACTION_STOP};
    if (!stays_back && needs_revision(seen, &state))
        return (ReleaseDecision){state,
                                 seen->has_deployed_record ? ACTION_UPGRADE : ACTION_INSTALL};

    const HistoryEntry *latest = seen->latest;
    if (latest->stage == STAGE_DONE)
        return (ReleaseDecision){latest->operation == OPERATION_ROLLBACK ? RELEASE_ROLLED_BACK
                                                                         : RELEASE_DEPLOYED,
                                 ACTION_CHECK_DRIFT};

    bool tests = latest->stage == STAGE_TEST;
    ReleaseAction go_on = tests ? ACTION_TEST : ACTION_RESUME;
    if (latest->failures.count && !is_requested_again(seen))
        return decide_failed(seen, go_on);
    return (ReleaseDecision){tests ? RELEASE_UNTESTED : RELEASE_IN_PROGRESS, go_on};
}

bool release_action_renders(ReleaseAction action)
{
    return action == ACTION_INSTALL || action == ACTION_UPGRADE;
}

Milliseconds release_hook_backoff(int failures)
{
    Milliseconds delay = FIRST_HOOK_BACKOFF;
    while (--failures > 0 && delay < LONGEST_HOOK_BACKOFF)
        delay *= 2;
    return delay < LONGEST_HOOK_BACKOFF ? delay : LONGEST_HOOK_BACKOFF;
}
