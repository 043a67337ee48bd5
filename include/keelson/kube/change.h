/* What sort of change an object has had, told from its metadata alone. There is no I/O here. */
#pragma once

#include "keelson/json/json.h"

/* By rising weight. */
typedef enum {
    CHANGE_NONE,
    CHANGE_STATUS,  /* nothing but the status */
    CHANGE_OTHER,   /* it may be any field, but no applied one is known to be among them */
    CHANGE_APPLIED, /* a field of the manager "helm" has left it, or the object has come or gone */
} ObjectChange;

/* Zeroed means an object that does not exist. */
typedef struct {
    uint64_t applied; /* of its identity, and what the manager "helm" owns */
    uint64_t rest;    /* of its generation, and what the others own outside the status */
} Fingerprint;

Fingerprint fingerprint_of(const Json *object);
/* Whether a write that leaves the fingerprint as it is can only have been to the status. */
bool fingerprint_shows_all_but_status(const Json *object);
/* Whether its status has a completion time, as a Job's has once it has succeeded. */
bool metadata_shows_completion(const Json *object);
/* CHANGE_NONE if they are the same. */
ObjectChange fingerprint_compare(Fingerprint before, Fingerprint after);
