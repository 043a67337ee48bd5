/* Names the state that a release is in, and the one action that it calls for. There is no I/O here:
 * a pass observes, decides, acts, and observes again. */
#pragma once

#include "api/command.h"
#include "api/history.h"

/* The members of the spec that bear on the decision. */
typedef struct {
    int retries; /* below 0 for no limit */
    bool rolls_back;
} FailurePolicy;

/* Everything is borrowed. */
typedef struct {
    const HistoryEntry *latest; /* NULL if the history is empty */
    FailurePolicy policy;
    const char *request; /* release_request() of the resource as it is now */
    CommandVerb command; /* one that is about the latest entry */
    time_t now;

    /* Of Helm's records. */
    int latest_record; /* its revision; 0 if there is none */
    bool has_deployed_record;
    bool uninstalled;         /* somebody has run `helm uninstall` */
    bool rolled_back_by_helm; /* the latest record is from `helm rollback` */

    /* Of the latest entry. Each is looked at only while those before it are false. */
    bool inputs_changed;
    bool altered; /* its record or its bundle is gone, or is not what Keelson stored */
    bool apis_changed;

    /* Of its generated values. Set only where a new revision may follow. */
    bool rotation_asked;
    time_t renew_at; /* 0 for never */

    /* Of this pass. */
    bool attempted; /* it has already tried the latest revision */
    bool cannot_roll_back;
} ReleaseObservation;

typedef enum {
    RELEASE_ABSENT,
    RELEASE_UNMANAGED, /* its latest record is not Keelson's */
    RELEASE_OUTDATED,  /* the chart, the values or the patches have changed */
    RELEASE_ROTATION_ASKED,
    RELEASE_ALTERED,
    RELEASE_APIS_CHANGED,
    RELEASE_RENEWAL_DUE,     /* of a generated certificate */
    RELEASE_REQUESTED_AGAIN, /* after a rollback, or by force */
    RELEASE_IN_PROGRESS,
    RELEASE_UNTESTED,
    RELEASE_FAILED,
    RELEASE_BACKING_OFF,
    RELEASE_OUT_OF_RETRIES,
    RELEASE_ROLLED_BACK,
    RELEASE_LEFT_ALONE, /* a person has rolled it back, to a record that Keelson cannot vouch for */
    RELEASE_DEPLOYED,
} ReleaseState;

typedef enum {
    ACTION_INSTALL,
    ACTION_UPGRADE,
    ACTION_RESUME,
    ACTION_ROLL_BACK,
    ACTION_TEST,
    ACTION_CHECK_DRIFT,
    ACTION_STOP,
} ReleaseAction;

typedef struct {
    ReleaseState state;
    ReleaseAction action;
} ReleaseDecision;

ReleaseDecision release_decide(const ReleaseObservation *seen);
/* Whether a person's rollback holds, so that no new revision is made. */
bool release_stays_back(const ReleaseObservation *seen);
/* Whether the action needs a new render. */
bool release_action_renders(ReleaseAction action);

/* How long to wait after a hook has failed that many times in a row. A hook may migrate a database,
 * so it is not repeated at the pace of an apply. */
Milliseconds release_hook_backoff(int failures);
