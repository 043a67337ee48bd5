#include "keelson/operator/daemon.h"

#include <malloc.h>
#include <unistd.h>

#include "daemon/metrics_page.h"
#include "daemon/triggers.h"
#include "keelson/base/file.h"
#include "keelson/base/log.h"
#include "keelson/base/render_protocol.h"
#include "keelson/loop/http.h"
#include "keelson/loop/server.h"
#include "reconcile/reconcile.h"
#include "remote_watch.h"
#include "state/release_watches.h"

#define IDLE_TIME ((Milliseconds)500)
#define FAR_IDLE_TIME SECONDS(30)

typedef struct {
    const DaemonOptions *options;
    Operator shared;
    Triggers triggers;
    RemoteWatches remotes;
    bool leading;
    Milliseconds last_work;
    bool tidying;
    WaitQueue tidied;
} Daemon;

/* Work leaves open connections and, after a large chart, megabytes of freed heap. */
static void tidy_when_idle(void *argument)
{
    Daemon *daemon = argument;
    Milliseconds idle = 0;
    while (task_sleep(IDLE_TIME, NULL)) {
        bool had_rested = idle >= IDLE_TIME;
        idle = clock_now() - daemon->last_work;
        if (idle >= (kube_is_far(daemon->shared.home.kube) ? FAR_IDLE_TIME : IDLE_TIME))
            break;
        if (idle >= IDLE_TIME && !had_rested)
            malloc_trim(0);
    }
    http_close_idle(NULL);
    fleet_close_idle(&daemon->shared.fleet);
    malloc_trim(0);
    daemon->tidying = false;
    wait_queue_wake(&daemon->tidied);
}

static void note_work(Daemon *daemon)
{
    daemon->last_work = clock_now();
    if (!daemon->tidying)
        task_start(tidy_when_idle, daemon);
    daemon->tidying = true;
}

static JobOutcome work(Job *job, void *argument)
{
    Daemon *daemon = argument;
    JobOutcome outcome = reconcile(&daemon->shared, job);
    note_work(daemon);
    return outcome;
}

/* Every wait that holds a worker has a time limit, and a request or a change of turn follows it. So
 * an API server that is down does not count, which a restart would not cure. */
static bool is_stuck(const Daemon *daemon)
{
    const Queue *queue = &daemon->shared.queue;
    Milliseconds since = clock_now() - daemon->options->stuck_after;
    return queue->active.count && queue->last_turn < since &&
           kube_counters(daemon->shared.home.kube)->last_request < since;
}

static unsigned answer_probe(Buffer *body, bool well, const char *trouble)
{
    buffer_printf(body, "%s\n", well ? "ok" : trouble);
    return well ? 200 : 503;
}

static unsigned serve(const char *path, Buffer *body, void *argument)
{
    const Daemon *daemon = argument;
    if (text_equal(path, "/healthz"))
        return answer_probe(body, !is_stuck(daemon), "the workers are stuck");
    if (text_equal(path, "/readyz"))
        return answer_probe(body, triggers_are_synced(&daemon->triggers),
                            "the caches are not synced yet; see the log");
    if (text_equal(path, "/metrics")) {
        metrics_write(body, &daemon->shared, daemon->leading);
        return 200;
    }
    buffer_append_text(body, "Keelson serves /healthz, /readyz and /metrics\n");
    return 404;
}

static bool check_renderer(Error *err)
{
    AUTO(char) program = file_beside_program(RENDER_PROGRAM, err);
    return program && (access(program, X_OK) == 0 ||
                       error_set(err, "%s is missing; it belongs beside keelson", program));
}

/* A first request tells a wrong set-up from a passing fault, which the watches ride out. */
static void advise(Kube *kube)
{
    SCOPED(Error) err = {0};
    if (!kube_succeeded(kube_get(kube, "/apis/" RELEASE_API_VERSION, 0, &err)) &&
        err.kind == ERROR_NOT_FOUND)
        log_warning("the ChartRelease CRD is not installed; waiting for it", "fix",
                    "kubectl apply --server-side -f deploy/crds");
}

static bool lead(size_t part, void *argument, Error *err)
{
    Daemon *daemon = argument;
    if (part == 0) {
        notifier_lead(&daemon->triggers.notifier);
        return true;
    }
    if (part == 1) {
        queue_run(&daemon->shared.queue);
        return true;
    }
    bool kept = lease_keep(daemon->options->lease, err);
    loop_stop();
    return kept;
}

/* A standby watches as a leader does, so it has only its queue to start. */
static bool stand_by_and_lead(Daemon *daemon, Error *err)
{
    Lease *lease = daemon->options->lease;
    if (loop_is_stopping() || (lease && !lease_acquire(lease)))
        return true;
    daemon->leading = true;
    size_t parts = lease ? 3 : 2;
    return task_each(parts, parts, lead, daemon, err);
}

/* The rest of the limit is for the programs, the tasks' stacks and the renderers. */
static bool is_short_of_memory(void *argument)
{
    const Daemon *daemon = argument;
    size_t limit = daemon->options->memory_limit;
    if (!limit)
        return false;
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd > limit / 3;
}

static void configure(Daemon *daemon, Kube *kube, const DaemonOptions *options)
{
    bool fits = true;
    size_t large_share = memory_budget_large_share(options->memory_limit, options->workers, &fits);
    if (!fits)
        log_warning("so many workers may pass the memory limit together", "fix",
                    "raise --memory-limit, or lower --workers");
    daemon->options = options;
    daemon->triggers.shared = &daemon->shared;
    daemon->remotes.shared = &daemon->shared;
    daemon->shared = (Operator){
        .home = cluster_make(kube),
        .fleet = {.home = kube, .watch = remote_watch_start, .argument = &daemon->remotes},
        .allowed_clusters = options->allowed_clusters,
        .trusted = options->trusted_namespaces,
        .allowed_repositories = options->allowed_repositories,
        .shared_namespaces = options->shared_namespaces,
        .selector = options->selector,
        .large_share = large_share,
        .repositories = {.cache_folder = options->cache_folder},
        .server_lag = options->server_lag,
        .signing_keys = {.namespace = options->own_namespace},
        .queue = {.work = work,
                  .argument = daemon,
                  .workers = options->workers,
                  .free_kept = release_watches_free,
                  .is_short_of_memory = is_short_of_memory},
        .metrics = {.started = time(NULL)},
    };
}

bool daemon_run(Kube *kube, const DaemonOptions *options, Error *err)
{
    Daemon daemon = {0};
    configure(&daemon, kube, options);
    Notifier *notifier = &daemon.triggers.notifier;
    bool is_set_up =
        !options->receivers_file ||
        notifier_load(notifier, options->receivers_file, &daemon.shared.metrics, err) ||
        error_wrap(err, "--notify");
    AUTO(Server) server = is_set_up && check_renderer(err)
                              ? server_start(options->listen, serve, &daemon, err)
                              : NULL;
    if (!server) {
        notifier_clear(notifier);
        return false;
    }

    AUTO(char) port = text_format("%d", server_port(server));
    AUTO(char) trusted = text_list_join(options->trusted_namespaces, ",");
    log_info("starting", "version", KEELSON_VERSION, "port", port, "trusted_namespaces", trusted);
    advise(kube);
    triggers_start(&daemon.triggers);
    triggers_await_sync(&daemon.triggers);
    if (!loop_is_stopping())
        log_info("caches are synced");
    note_work(&daemon);
    bool ended_well = stand_by_and_lead(&daemon, err);

    triggers_join(&daemon.triggers);
    notifier_clear(notifier);
    shared_watches_close(&daemon.shared.home.watches);
    remote_watches_join(&daemon.remotes);
    while (daemon.tidying)
        wait_queue_drain(&daemon.tidied);
    daemon.leading = false;
    if (options->lease) {
        loop_resume();
        lease_release(options->lease);
    }
    operator_clear(&daemon.shared);
    log_info("stopped");
    return ended_well;
}
