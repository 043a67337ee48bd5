/* A stack of its own, and the switches between it and the loop's. */
#pragma once

#include <stdbool.h>

typedef struct Fiber Fiber;

Fiber *fiber_new(void (*function)(void *), void *argument);
void fiber_free(Fiber *fiber);
/* From the loop's stack: runs the fiber until it yields or returns. True if it has returned. */
bool fiber_resume(Fiber *fiber);
/* From a fiber: goes back to fiber_resume(). */
void fiber_yield(void);
