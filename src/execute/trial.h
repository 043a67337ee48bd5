/* Dry runs, which take the same path as the writes that they stand for. Each function fails only if
 * the API server gives no answer about the write; a rejection is part of the trial. */
#pragma once

#include "keelson/execute/plan.h"

/* Everything is borrowed. */
typedef struct {
    const Plan *plan;
    const Question *question;
    const Json *live;      /* NULL if there is none */
    TextSet *silent_kinds; /* whose webhook does not answer; each further try would wait for it */
} TrialRequest;

bool trial_apply(const TrialRequest *request, Trial *trial, Error *err);
bool trial_create(const TrialRequest *request, Trial *trial, Error *err);
bool trial_delete(const Target *target, const Object *object, Sighting *sighting, Error *err);

/* After a rejection of `body` over a live object: asks what the server says to it as a new one. */
bool trial_try_as_new(const Target *target, const Object *object, const Json *body, Trial *trial,
                      Error *err);
