/* One pass over one ChartRelease: what its steps share. */
#pragma once

#include "api/status.h"
#include "keelson/release/record.h"
#include "keelson/release/recreate.h"
#include "keelson/release/snapshot.h"
#include "state/operator.h"

/* The status as the API server has it. */
typedef struct {
    Status status;
    Json *json;
    char *resource_version; /* the last at which it was so */
} SavedStatus;

/* Where a wait is reported. */
typedef enum {
    PROGRESS_IN_READY,
    PROGRESS_IN_RECONCILING, /* a failed revision is tried again, and Ready goes on saying why */
    PROGRESS_NOWHERE,        /* Ready is true, and what follows does not take it back */
} ProgressReport;

/* What the pass comes to, beside its error. */
typedef struct {
    Reason reason;
    bool out_of_retries;
    bool should_pass;       /* its error is of a kind that passes, so spec.timeout runs for it */
    Milliseconds come_back; /* the latest time for the next pass, from now; or NEVER */
} Outcome;

typedef struct {
    Operator *shared;
    Job *job; /* NULL in a plan */
    Json *resource;
    Spec *spec;
    Cluster *cluster; /* the target's */
    Kube *kube;       /* the release's rights there */
    Kube *home_kube;  /* and at home, for its inputs */
    Kube *own_kube;   /* Keelson's, for those three */
    Release release;
    MemoryBudget budget;
    SnapshotSeries snapshots;
    Recreation recreation;
    bool needs_updates;
    RecordHeads records;
    TextSet deployed_refs; /* for records_have_deployed() */
    bool has_deployed_refs;
    TextList warnings; /* of the API server, that this pass has made events of */
    Status status;     /* as it will be written */
    SavedStatus saved;
    ProgressReport progress;
    Outcome outcome;
    char *tried; /* "CHART VERSION" of a new revision until it is stored, or NULL */
    PhaseTimer timer;
    TextList secrets; /* texts that no message may show */
    TextList locked;
} Reconcile;

/* Takes `resource` over. */
Reconcile *reconcile_new(Operator *shared, Job *job, Json *resource);
void reconcile_free(Reconcile *r);
DEFINE_AUTO(Reconcile, reconcile_free)

/* A plan takes the steps of a pass up to the first write, and records no events. */
bool reconcile_is_preview(const Reconcile *r);
int reconcile_generation(const Reconcile *r);
/* The URL path of the ChartRelease. */
char *reconcile_path(const Reconcile *r);

/* Gives the error in `err` a reason, and returns false. Missing rights and passing trouble keep
 * their own, unless that trouble has kept a revision from being deployed for spec.timeout. */
bool reconcile_fail(Reconcile *r, Reason reason, const Error *err);
/* Notes that this pass ends in passing trouble, and tells whether passes have for spec.timeout. */
bool reconcile_is_overdue(Reconcile *r);
/* InstallFailed or UpgradeFailed, whichever this is. */
Reason reconcile_failure_reason(const Reconcile *r);
/* Asks for the next pass within `delay`. */
void reconcile_come_back(Reconcile *r, Milliseconds delay);

/* Counts the time from now towards `phase`, until the next call or the end of the pass. */
void reconcile_enter(Reconcile *r, Phase phase);

void reconcile_event(Reconcile *r, EventType type, const char *reason, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Holds the CRDs until reconcile_unlock() or the end of the pass. Not to be nested. */
bool reconcile_lock(Reconcile *r, const TextList *crds, Error *err);
void reconcile_unlock(Reconcile *r);
/* Adds the CRDs that the release may own, by their labels or by its status. */
void reconcile_list_own_crds(const Reconcile *r, TextList *names);

/* Brings discovery up to date. Passes that were asked for together share one look. */
bool reconcile_discover(Reconcile *r, Kube *kube, Error *err);
