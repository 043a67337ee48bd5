#include "reason.h"

enum {
    STALLS = 1 << 0,
    REFUSAL = 1 << 1,
};

/* The back-off may be long where a watch will tell of the cure. */
static const struct {
    const char *name;
    int traits;
    Milliseconds max_backoff;
} reasons[REASON_COUNT] = {
    [REASON_PROGRESSING] = {"Progressing", 0, SECONDS(30)},
    [REASON_SUCCEEDED] = {"Succeeded", 0, NEVER},
    [REASON_CHART_NOT_FOUND] = {"ChartNotFound", 0, MINUTES(1)},
    [REASON_CHART_INVALID] = {"ChartInvalid", STALLS | REFUSAL, MINUTES(10)},
    [REASON_VALUES_INVALID] = {"ValuesInvalid", STALLS | REFUSAL, MINUTES(10)},
    [REASON_RENDER_FAILED] = {"RenderFailed", STALLS | REFUSAL, MINUTES(2)},
    [REASON_DEPENDENCY_NOT_READY] = {"DependencyNotReady", 0, MINUTES(1)},
    [REASON_CRD_CONFLICT] = {"CRDConflict", STALLS | REFUSAL, MINUTES(5)},
    [REASON_CRD_CHANGE_UNSAFE] = {"CRDChangeUnsafe", STALLS | REFUSAL, SECONDS(15)},
    [REASON_OUTSIDE_VERSION_WINDOW] = {"OutsideVersionWindow", REFUSAL, MINUTES(1)},
    [REASON_FORBIDDEN] = {"Forbidden", STALLS | REFUSAL, SECONDS(15)},
    [REASON_RESOURCE_CONFLICT] = {"ResourceConflict", STALLS | REFUSAL, SECONDS(30)},
    [REASON_INSTALL_FAILED] = {"InstallFailed", 0, MINUTES(5)},
    [REASON_UPGRADE_FAILED] = {"UpgradeFailed", 0, MINUTES(5)},
    [REASON_ROLLED_BACK] = {"RolledBack", STALLS, MINUTES(10)},
    [REASON_TEST_FAILED] = {"TestFailed", 0, MINUTES(10)},
    [REASON_HEALTH_CHECK_INVALID] = {"HealthCheckInvalid", STALLS | REFUSAL, MINUTES(10)},
    [REASON_AWAITING_APPROVAL] = {"AwaitingApproval", STALLS | REFUSAL, MINUTES(10)},
    [REASON_OUTSIDE_WINDOW] = {"OutsideWindow", REFUSAL, MINUTES(10)},
    [REASON_CLUSTER_UNREACHABLE] = {"ClusterUnreachable", 0, MINUTES(1)},
    [REASON_KUBECONFIG_INVALID] = {"KubeConfigInvalid", STALLS | REFUSAL, MINUTES(1)},
};

const char *reason_name(Reason reason)
{
    return reasons[reason].name;
}

Milliseconds reason_max_backoff(Reason reason)
{
    return reasons[reason].max_backoff;
}

bool reason_stalls(Reason reason)
{
    return reasons[reason].traits & STALLS;
}

bool reason_is_refusal(Reason reason)
{
    return reasons[reason].traits & REFUSAL;
}

bool reason_is_pending(Reason reason)
{
    return reason == REASON_AWAITING_APPROVAL || reason == REASON_OUTSIDE_WINDOW;
}

bool reason_give(Reason reason, Error *err)
{
    if (err->kind == ERROR_FORBIDDEN)
        err->reason = REASON_FORBIDDEN;
    else if (err->kind == ERROR_CANCELLED || err->kind == ERROR_UNAVAILABLE)
        err->reason = REASON_PROGRESSING;
    else
        err->reason = (int)reason;
    return false;
}

Reason reason_of(const Error *err)
{
    bool lacks_rights = err->reason == REASON_PROGRESSING && err->kind == ERROR_FORBIDDEN;
    return lacks_rights ? REASON_FORBIDDEN : (Reason)err->reason;
}
