#include "turns.h"

#define START_TIME ((Milliseconds)250)
/* A failure that took this long was a time-out. */
#define SILENCE SECONDS(9)
#define LARGE_LANE ""

enum {
    LANE_WIDTH = 6,
    LARGE_WIDTH = 8,
};

struct Lane {
    char *name;
    size_t users; /* active or waiting; the last one frees it */
    size_t active;
    size_t silences;
    char *last_silence;
    WaitQueue freed;
};

static Lane *join(Repositories *repositories, const char *name)
{
    VECTOR_EACH (lane, &repositories->lanes) {
        if (text_equal((*lane)->name, name)) {
            (*lane)->users++;
            return *lane;
        }
    }
    Lane *lane = NEW(Lane);
    *lane = (Lane){.name = text_copy(name), .users = 1};
    VECTOR_PUSH(&repositories->lanes, lane);
    return lane;
}

static void leave(Repositories *repositories, Lane *lane)
{
    wait_queue_wake_one(&lane->freed);
    if (--lane->users)
        return;
    VECTOR_EACH (slot, &repositories->lanes)
        if (*slot == lane)
            *slot = repositories->lanes.items[--repositories->lanes.count];
    free(lane->name);
    free(lane->last_silence);
    free(lane);
}

static bool await_room(Lane *lane, size_t width, Error *err)
{
    size_t silences = lane->silences;
    while (lane->active >= width && lane->silences == silences)
        if (!wait_queue_wait(&lane->freed, NEVER, err))
            return false;
    return lane->silences == silences ||
           error_set_kind(err, ERROR_UNAVAILABLE, "%s", lane->last_silence);
}

static Lane *enter(Repositories *repositories, const char *name, size_t width, Error *err)
{
    Lane *lane = join(repositories, name);
    if (!await_room(lane, width, err)) {
        leave(repositories, lane);
        return NULL;
    }
    lane->active++;
    return lane;
}

static void step_out(Repositories *repositories, Lane *lane)
{
    if (!lane)
        return;
    lane->active--;
    leave(repositories, lane);
}

static bool take_start(Turn *turn, Error *err)
{
    Milliseconds *starts = turn->repositories->starts;
    do {
        for (size_t i = 0; i < REPOSITORY_STARTS; i++)
            if (starts[i] < starts[turn->slot])
                turn->slot = i;
        turn->began = clock_now();
        if (starts[turn->slot] <= turn->began) {
            starts[turn->slot] = turn->began + START_TIME;
            return true;
        }
    } while (wait_queue_wait(&turn->repositories->start_freed, starts[turn->slot], err));
    return false;
}

bool turn_take(Turn *turn, Repositories *repositories, const char *lane, Error *err)
{
    *turn = (Turn){.repositories = repositories};
    turn->lane = enter(repositories, lane, LANE_WIDTH, err);
    if (turn->lane && !take_start(turn, err))
        step_out(repositories, TAKE(turn->lane));
    return turn->lane != NULL;
}

bool turn_grow(Turn *turn, Error *err)
{
    if (!turn->large)
        turn->large = enter(turn->repositories, LARGE_LANE, LARGE_WIDTH, err);
    return turn->large != NULL;
}

void turn_end(Turn *turn, const Error *failure)
{
    Repositories *repositories = turn->repositories;
    if (repositories->starts[turn->slot] == turn->began + START_TIME) {
        repositories->starts[turn->slot] = 0;
        wait_queue_wake_one(&repositories->start_freed);
    }
    if (failure && failure->kind == ERROR_UNAVAILABLE && clock_now() - turn->began >= SILENCE) {
        turn->lane->silences++;
        text_replace(&turn->lane->last_silence, failure->message);
        wait_queue_wake(&turn->lane->freed);
    }
    step_out(repositories, turn->large);
    step_out(repositories, turn->lane);
    *turn = (Turn){0};
}
