/* One pass over one ChartRelease: its parts. */
#pragma once

#include "keelson/store/snapshot.h"
#include "ledger.h"
#include "worker.h"

/* Only the top steps take it whole. The parts point to each other, so it does not move. */
typedef struct {
    Spec *spec;
    Home home;
    Target target; /* with spec.kubeConfig, it has no cluster before abroad_connect() */
    Ledger ledger;
    Reporter reporter;
    Worker worker;

    /* What `target` points to. */
    Remote *remote; /* held; NULL at home */
    MemoryBudget budget;
    SnapshotSeries snapshots;
    bool needs_updates;

    TextList locked;  /* the locks on CRDs that it holds */
    PhaseTimer timer; /* for the metrics alone */
} Reconcile;

/* Takes `resource` over. */
Reconcile *reconcile_new(Operator *shared, Job *job, const Turns *turns, const ReportSink *sink,
                         Json *resource);
void reconcile_free(Reconcile *r);
DEFINE_AUTO(Reconcile, reconcile_free)

/* Counts the time from now towards `phase`, until the next call or the end of the pass. */
void reconcile_enter(Reconcile *r, Phase phase);
/* Gives a failed write, or its dry run, its reason. A conflict is left to the next pass. */
bool reconcile_fail_write(Reconcile *r, Error *err);

/* Holds the CRDs until reconcile_unlock() or the end of the pass. Not to be nested. */
bool reconcile_lock(Reconcile *r, const TextList *crds, Error *err);
void reconcile_unlock(Reconcile *r);
/* Adds the CRDs that the release may own, by their labels or by its status. */
void reconcile_list_own_crds(const Cluster *cluster, const Reporter *reporter, TextList *names);
