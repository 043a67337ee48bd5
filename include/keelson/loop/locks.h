/* Locks by name, for work that spans waits. */
#pragma once

#include "keelson/base/text.h"
#include "keelson/loop/task.h"

/* Zeroed means none is held. */
typedef struct {
    TextList held;
    WaitQueue freed;
} Locks;

/* Takes all of the names or none, which rules out deadlock. */
bool locks_try(Locks *locks, const TextList *names);
/* Waits until locks_try() succeeds. */
bool locks_take(Locks *locks, const TextList *names, Error *err);
void locks_give_back(Locks *locks, const TextList *names);
