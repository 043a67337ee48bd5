/* The heap of a confined process. */
#pragma once

/* A renderer touches a few megabytes once and exits, so page faults are a large part of its time.
 * This gives it a stretch of heap that is not handed back, in huge pages if the system has any. */
void heap_prepare(void);
