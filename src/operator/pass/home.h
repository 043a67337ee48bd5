/* The ChartRelease of a pass, in the cluster that holds it and its inputs. */
#pragma once

#include "state/operator.h"

typedef struct {
    Operator *shared;
    Json *resource;   /* without its status */
    const Spec *spec; /* borrowed */
    Kube *kube; /* the release's rights, for its inputs and its questions about other releases */
    Kube *own_kube; /* Keelson's, for the status, the finalizer and the events */
} Home;

/* Takes `resource` over. */
Home home_make(Operator *shared, Json *resource, const Spec *spec);
void home_clear(Home *home);

int home_generation(const Home *home);
/* The URL path of the ChartRelease. */
char *home_path(const Home *home);

/* Tells one revision of this ChartRelease from all others, for its hooks and its snapshots. */
char *home_occasion(const Home *home, int revision);
