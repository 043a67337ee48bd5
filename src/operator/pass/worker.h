/* The time of a pass: how it takes turns with others, and how long its trouble has lasted. */
#pragma once

#include "api/reason.h"
#include "keelson/kube/client.h"
#include "state/queue.h"

/* Each is like the job_ function of its name in state/queue.h. */
typedef struct {
    bool (*grow)(Job *job, Error *err);
    void (*step_aside)(Job *job);
    void (*stall)(Job *job);
    void (*come_back)(Job *job); /* job_return() */
    bool (*pause)(Job *job, Milliseconds duration, Error *err);
    void (*wake)(Job *job);
    KubeRequestListener *hear_request;
    KubeRequestListener *hear_request_abroad;
} Turns;

extern const Turns turns_in_queue;
/* For a process that makes one pass at a time. Its job is in no queue, and may be zeroed. */
extern const Turns turns_alone;

typedef struct {
    Job *job;
    const Turns *turns;
    Milliseconds timeout; /* spec.timeout */
    bool should_pass;     /* the pass ends in trouble of a kind that passes, so `timeout` runs */
} Worker;

/* Has the identity's slow requests give way to other passes. */
void worker_attach(const Worker *worker, Kube *kube, bool is_abroad);
/* For MemoryBudget, whose argument is the Worker. */
bool worker_claim_large_slot(void *argument, Error *err);
void worker_step_aside(const Worker *worker);
void worker_stall(const Worker *worker);
void worker_return(const Worker *worker);
bool worker_pause(const Worker *worker, Milliseconds duration, Error *err);
void worker_wake(const Worker *worker);

/* Brings discovery up to date. Passes that were asked for together share one look. */
bool worker_discover(const Worker *worker, Kube *kube, Error *err);

/* Notes that this pass ends in passing trouble, and tells whether passes have for `timeout`. */
bool worker_is_overdue(Worker *worker);
/* Like reason_give(), but passing trouble that has kept a revision from being deployed or tested
 * for `timeout` gets the reason too. */
bool worker_fail(Worker *worker, Reason reason, Error *err);
