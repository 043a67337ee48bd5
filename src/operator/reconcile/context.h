/* One pass over one ChartRelease: what every step of it is handed. */
#pragma once

#include "keelson/kube/event.h"
#include "keelson/release/record.h"
#include "state/operator.h"

typedef struct {
    Operator *shared;
    Job *job; /* NULL in a preview, which writes nothing */
    Json *resource;
    Spec *spec;
    Kube *kube; /* the release's rights, for everything but its own status, finalizer and events */
    Allowance allowance;
    bool postponed; /* it has turned out large while another is */
    Release release;
    RecordHeads records;
    Json *status;           /* as it will be written */
    Json *saved_status;     /* as it last was */
    char *resource_version; /* the last at which it was so */
    Reason reason;          /* for the failure under way */
    Phase phase;
    Milliseconds phase_began; /* 0 before the first */
    bool retrying;          /* the stored revision has failed before, and Ready goes on saying so */
    bool concluded;         /* Ready has been reported, and what follows does not take it back */
    Milliseconds come_back; /* sooner than the interval, if something is left to do */
    TextList secrets;       /* texts that no message may show */
    TextList locked;
    TextList unmigrated; /* CRDs whose objects can move once the chart's webhook is up */
} Reconcile;

/* Takes `resource` over. */
Reconcile *reconcile_new(Operator *shared, Job *job, Json *resource);
void reconcile_free(Reconcile *r);
DEFINE_AUTO(Reconcile, reconcile_free)

/* Gives the error in `err` a reason, and returns false. Missing rights and passing trouble keep
 * their own. */
bool reconcile_fail(Reconcile *r, Reason reason, const Error *err);
/* InstallFailed or UpgradeFailed, whichever this is. */
Reason reconcile_failure_reason(const Reconcile *r);

/* Counts the time from now towards `phase`, until the next call or the end of the pass. */
void reconcile_enter(Reconcile *r, Phase phase);

void reconcile_event(Reconcile *r, EventType type, const char *reason, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Holds the CRDs until reconcile_unlock() or the end of the pass. Not to be nested. */
bool reconcile_lock(Reconcile *r, const TextList *crds, Error *err);
void reconcile_unlock(Reconcile *r);

/* Brings discovery up to date. Passes that were asked for together share one look. */
bool reconcile_discover(Reconcile *r, Error *err);

/* The URL path of the ChartRelease. */
char *reconcile_path(const Reconcile *r);
