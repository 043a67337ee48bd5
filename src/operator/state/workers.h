/* What queue.c needs of workers.c. */
#pragma once

#include "state/queue.h"

/* Whether a job that is not running may start now. */
bool workers_can_start(const Job *job);
void workers_assign(Job *job);
/* Takes the worker, or the slot for large work, from a job that waits on the API server for too
 * long. Tells whether there was one. */
bool workers_reclaim(Queue *queue, bool wants_large_slot);
