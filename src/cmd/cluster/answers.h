/* Asking the operator for something, and waiting for its answer. */
#pragma once

#include "invocation.h"
#include "keelson/operator/on_call.h"

typedef struct {
    const char *timeout; /* as it was given, or NULL */
    bool waits;
} Patience;

// clang-format off
#define PATIENCE_FLAGS(patience) \
    {"wait", 0, NULL, "wait for the result (default); --wait=false only asks", .enabled = &(patience)->waits}, \
    {"timeout", 0, "DURATION", "how long to wait (default 15m)", .text = &(patience)->timeout}
// clang-format on

/* Asks it of each ChartRelease in the array, and then waits for them all. It prints their progress
 * on standard error and their states at the end, and fails if one has failed. */
bool answers_get(const Invocation *call, const Json *resources, const OnCallRequest *request,
                 const Patience *patience, Error *err);
