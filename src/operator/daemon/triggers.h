/* The watches, and which releases each change queues. */
#pragma once

#include "daemon/flux_watch.h"
#include "keelson/kube/watch.h"
#include "notices/notifier.h"
#include "state/operator.h"

typedef enum {
    SUBJECT_RELEASES,
    SUBJECT_CRDS,
    SUBJECT_CONFIGMAPS,
    SUBJECT_SECRETS,
    SUBJECT_COUNT,
} Subject;

/* Set `shared` and zero the rest. */
typedef struct {
    Operator *shared;
    Notifier notifier;
    bool synced[SUBJECT_COUNT];
    size_t started;
    size_t running;
    WaitQueue changed;
    FluxWatches flux;
} Triggers;

void triggers_start(Triggers *triggers);
bool triggers_are_synced(const Triggers *triggers);
/* Returns when they are, or when the loop stops. */
void triggers_await_sync(Triggers *triggers);
/* Returns when the loop has stopped and the watches have ended. */
void triggers_join(Triggers *triggers);
