#include "keelson/loop/locks.h"

bool locks_try(Locks *locks, const TextList *names)
{
    VECTOR_EACH (name, names)
        if (text_list_has(&locks->held, *name))
            return false;
    VECTOR_EACH (name, names)
        text_list_add(&locks->held, *name);
    return true;
}

bool locks_take(Locks *locks, const TextList *names, Error *err)
{
    while (!locks_try(locks, names))
        if (!wait_queue_wait(&locks->freed, NEVER, err))
            return false;
    return true;
}

void locks_give_back(Locks *locks, const TextList *names)
{
    SCOPED(TextList) before = TAKE(locks->held);
    VECTOR_EACH (name, &before)
        if (!text_list_has(names, *name))
            text_list_add(&locks->held, *name);
    wait_queue_wake(&locks->freed);
}
