#include "pass/worker.h"

#include "keelson/kube/discovery.h"

enum {
    /* One long pass between two mishaps does not make them one lasting error. */
    PATIENT_PASSES = 2,
};

#define DISCOVERY_AGE SECONDS(2)

static void hear_request(void *job, bool writes, bool begins)
{
    (begins ? job_begin_request : job_end_request)(job, writes);
}

/* Like a write, any request to another cluster may be held up by what is not Keelson's. */
static void hear_request_abroad(void *job, bool writes, bool begins)
{
    (void)writes;
    hear_request(job, true, begins);
}

const Turns turns_in_queue = {
    .grow = job_grow,
    .step_aside = job_step_aside,
    .stall = job_stall,
    .come_back = job_return,
    .pause = job_pause,
    .wake = job_wake,
    .hear_request = hear_request,
    .hear_request_abroad = hear_request_abroad,
};

static bool grow_alone(Job *job, Error *err)
{
    (void)job;
    (void)err;
    return true;
}

static void carry_on(Job *job)
{
    (void)job;
}

static bool pause_alone(Job *job, Milliseconds duration, Error *err)
{
    (void)job;
    return task_sleep(duration, err);
}

const Turns turns_alone = {
    .grow = grow_alone,
    .step_aside = carry_on,
    .stall = carry_on,
    .come_back = carry_on,
    .pause = pause_alone,
    .wake = carry_on,
};

void worker_attach(const Worker *worker, Kube *kube, bool is_abroad)
{
    const Turns *turns = worker->turns;
    kube_on_request(kube, is_abroad ? turns->hear_request_abroad : turns->hear_request,
                    worker->job);
}

bool worker_claim_large_slot(void *argument, Error *err)
{
    const Worker *worker = argument;
    return worker->turns->grow(worker->job, err);
}

void worker_step_aside(const Worker *worker)
{
    worker->turns->step_aside(worker->job);
}

void worker_stall(const Worker *worker)
{
    worker->turns->stall(worker->job);
}

void worker_return(const Worker *worker)
{
    worker->turns->come_back(worker->job);
}

void worker_wake(const Worker *worker)
{
    worker->turns->wake(worker->job);
}

bool worker_pause(const Worker *worker, Milliseconds duration, Error *err)
{
    return worker->turns->pause(worker->job, duration, err);
}

bool worker_discover(const Worker *worker, Kube *kube, Error *err)
{
    Milliseconds refreshed = discovery_refreshed(kube);
    bool is_fresh = refreshed > worker->job->asked && refreshed > clock_now() - DISCOVERY_AGE;
    return is_fresh || discovery_refresh(kube, err);
}

bool worker_is_overdue(Worker *worker)
{
    Job *job = worker->job;
    if (!job->failing_since)
        job->failing_since = clock_now();
    worker->should_pass = true;
    return job->failures >= PATIENT_PASSES && clock_now() - job->failing_since >= worker->timeout;
}

bool worker_fail(Worker *worker, Reason reason, Error *err)
{
    bool can_expire = reason == REASON_INSTALL_FAILED || reason == REASON_UPGRADE_FAILED ||
                      reason == REASON_TEST_FAILED;
    if (err->kind != ERROR_UNAVAILABLE || !can_expire || !worker_is_overdue(worker))
        return reason_give(reason, err);
    err->reason = (int)reason;
    return false;
}
