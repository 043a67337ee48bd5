/* A release's records, opened for reading with the caller's rights. */
#pragma once

#include "pass/context.h"

/* It must not move once it is open. Zeroed means closed. */
typedef struct {
    Operator shared;
    Job job; /* in no queue */
    Reconcile *r;
} Reading;

bool reading_open(Reading *reading, Kube *kube, const Json *resource, Error *err);
void reading_clear(Reading *reading);
DEFINE_SCOPED(Reading, reading_clear)

/* From then on, reading_hide() hides its secrets too. */
Record *reading_load(Reading *reading, int revision, Error *err);
/* Hands `result` back, with no secret in it. */
Json *reading_hide(const Reading *reading, Json *result);
