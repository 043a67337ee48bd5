/* Bounds the memory of the requests under way, so that a silent server delays only those who ask
 * the same of it.
 *
 * A lane, such as one repository's index, has a few turns at a time. A turn also takes one of a few
 * slots that all lanes share, but only for its first moments. Past its first MiB a transfer needs
 * one of the slots for large ones, and keeps it. */
#pragma once

#include "keelson/source/repository.h"

enum {
    TURN_SMALL_LIMIT = 1 << 20
};

/* Zeroed means none. */
typedef struct {
    Repositories *repositories;
    Lane *lane;
    Lane *large;
    size_t slot;
    Milliseconds began;
} Turn;

/* Waits. If a turn ahead of it meets with silence, it fails as that one did, without a try. */
bool turn_take(Turn *turn, Repositories *repositories, const char *lane, Error *err);
/* Waits for a slot for large transfers, unless the turn has one. */
bool turn_grow(Turn *turn, Error *err);
/* `failure` is NULL after a success. */
void turn_end(Turn *turn, const Error *failure);
