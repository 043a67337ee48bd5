#include "steady.h"

#include <stdlib.h>

#include "keelson/kube/discovery.h"
#include "revision/chart_source.h"
#include "state/drift_watch.h"

static bool is_steady(const Peer *peer, const Job *job)
{
    if (peer->renew_at && time(NULL) >= peer->renew_at)
        return false;
    return job->steady_version && job->steady_version == peer->resource_version &&
           (peer->spec->drift == DRIFT_IGNORE || drift_watch_is_quiet(job));
}

IntervalAction steady_take_turn(const Operator *shared, Job *job)
{
    const Peer *peer = release_cache_find(&shared->releases, job->key);
    if (!peer)
        return INTERVAL_FULL_PASS;
    bool has_repository = !*peer->spec->chart_configmap && !*peer->spec->flux_source;
    IntervalObservation seen = {
        .is_steady = is_steady(peer, job),
        .polls = has_repository || peer->asked_apis.count,
        .turn = job->turn++,
    };
    return interval_decide(&seen);
}

/* Releases whose intervals are spread out still share their looks at discovery. */
static bool apis_are_unchanged(const Spec *spec, const Target *target, const HistoryEntry *entry)
{
    SCOPED(Error) ignored = {0};
    Milliseconds oldest = clock_now() - spec->interval / INTERVALS_PER_FULL_PASS;
    Milliseconds refreshed = discovery_refreshed(target->kube);
    if (entry->apis && (!refreshed || refreshed < oldest) &&
        !discovery_refresh(target->kube, &ignored))
        return false;
    JSON_EACH (answer, entry->apis)
        if (discovery_has_api(target->kube, json_key(answer)) != json_as_boolean(answer))
            return false;
    return true;
}

bool steady_poll(Reconcile *r)
{
    const HistoryEntry *latest = history_latest(&r->reporter.status.history);
    return latest && apis_are_unchanged(r->spec, &r->target, latest) &&
           chart_source_is_unchanged(&r->home, &r->reporter, &r->worker);
}

void steady_note(const Home *home, const Reporter *reporter, const Worker *worker)
{
    bool is_asked_again = worker->job->due != NEVER || reporter->outcome.come_back != NEVER;
    if (!is_asked_again && status_is_steady(&reporter->status, home_generation(home)))
        worker->job->steady_version = strtoull(reporter->saved.resource_version, NULL, 10);
}
