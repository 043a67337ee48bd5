/* What becomes of the Helm release when its ChartRelease is deleted. */
#pragma once

#include "pass/context.h"

typedef enum {
    DEPARTURE_UNINSTALL,
    DEPARTURE_ORPHAN,
    /* The ChartRelease CRD is being deleted. The records stay signed, for when it comes back. */
    DEPARTURE_ORPHAN_WITH_ALL,
    DEPARTURE_HAND_OVER,
    DEPARTURE_ABANDON, /* an orphaning that writes nothing, since the cluster is out of reach */
} DepartureKind;

typedef struct {
    DepartureKind kind;
    const char *cause; /* why it is orphaned although the spec does not say so, or NULL */
    char *successor;   /* "NAMESPACE/NAME" of the ChartRelease that it is handed to */
    /* Its namespace is going or its service account has gone: nothing may hold the finalizer. */
    bool loses_access;
} Departure;

/* Looks only at the home cluster. */
bool departure_observe(Reconcile *r, Departure *departure, Error *err);
/* For when abroad_connect() has failed. Tells whether the ChartRelease may go all the same. */
bool departure_abandon(Departure *departure, const Status *status, const Error *failure);
/* Once the history is known: a Helm release that Keelson never got as far as deploying is not its
 * to uninstall. */
void departure_heed_history(Departure *departure, const Ledger *ledger);
void departure_clear(Departure *departure);

/* Sets `*going` if the namespace is gone or terminating, and leaves it otherwise. */
bool departure_check_namespace(const Cluster *cluster, const char *namespace, bool *going,
                               Error *err);

/* For all but an uninstall: readies the records for whoever gets the release. */
bool departure_leave_records(const Target *target, Ledger *ledger, const Departure *departure,
                             Error *err);
