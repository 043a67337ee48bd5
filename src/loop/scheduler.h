/* What loop_run() needs of the tasks. */
#pragma once

/* Runs the first task and all that it starts; returns when none is left. */
void scheduler_run(void (*function)(void *), void *argument);
