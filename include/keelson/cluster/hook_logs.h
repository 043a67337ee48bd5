/* The output of a hook that has failed. */
#pragma once

#include "keelson/cluster/target.h"

/* Puts the last lines of a Pod, or of a Job's newest pod, in an event. Best effort. */
void hook_logs_report(const Target *target, const Json *live);
