/* The reasons on Ready, and what follows from each. Their names are public interface. */
#pragma once

#include "keelson/base/clock.h"

typedef enum {
    REASON_PROGRESSING, /* also any failure that should pass by itself */
    REASON_SUCCEEDED,
    REASON_CHART_NOT_FOUND,
    REASON_CHART_INVALID,
    REASON_VALUES_INVALID,
    REASON_RENDER_FAILED,
    REASON_DEPENDENCY_NOT_READY,
    REASON_CRD_CONFLICT,
    REASON_CRD_CHANGE_UNSAFE,
    REASON_OUTSIDE_VERSION_WINDOW,
    REASON_FORBIDDEN,
    REASON_RESOURCE_CONFLICT,
    REASON_INSTALL_FAILED,
    REASON_UPGRADE_FAILED,
    REASON_ROLLED_BACK,
    REASON_TEST_FAILED,
    REASON_HEALTH_CHECK_INVALID,
    REASON_AWAITING_APPROVAL,
    REASON_OUTSIDE_WINDOW,
    REASON_CLUSTER_UNREACHABLE,
    REASON_KUBECONFIG_INVALID,
    REASON_COUNT,
} Reason;

const char *reason_name(Reason reason);
/* Whether only a person can remove its cause. */
bool reason_stalls(Reason reason);
/* Whether what was asked for is turned down, as against tried and failed, or waited for. */
bool reason_is_refusal(Reason reason);
/* Whether an upgrade is put off on purpose, and status.pending says which. */
bool reason_is_pending(Reason reason);
/* The longest back-off after a failure for this reason. */
Milliseconds reason_max_backoff(Reason reason);

/* Gives the error a reason, and returns false. Missing rights and passing trouble keep their own.
 */
bool reason_give(Reason reason, Error *err);
/* What an error is reported as, whether or not a step has given it a reason. */
Reason reason_of(const Error *err);
